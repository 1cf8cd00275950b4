# Words by which joints are recognised. A name is split at separators, digits and changes of
# case; its prefix, side and filler words are dropped, and what remains is joined and looked up.
# Within a list, earlier words win.
left: [left, l, lf, lft]
right: [right, r, rt, rgt]
filler: [mixamorig, mixamo, def, bip, biped, valve, cc, base, j, jnt, joint, b, bn, bone, c, f,
         skeleton, character, armature, rig, bind, bend, stretch, x, m, d, ex]
# A joint with one of these words is a control, an aid or a prop, and takes no role.
helpers: [ik, fk, ctrl, control, pole, target, mch, org, end, leaf, nub, tip, top, slot, handslot,
          socket, share, scale, weapon, prop, dummy]
# So are these, which share the roll of their limb.
twists: [twist, roll]
# And these, except in the thumb, whose first bone they are.
palm_bones: [metacarpal, carpal, palm]
parts:
  Hips: [hips, pelvis, hip]
  Neck: [neck, necklower]
  Head: [head]
  Jaw: [jaw, jawroot, lowerjaw]
  Eye: [eye, faceeye]
  UpperArm: [upperarm, uparm, armupper, shldr, arm]
  LowerArm: [lowerarm, forearm, lowarm, armlower, elbow]
  Hand: [hand, wrist]
  UpperLeg: [upperleg, upleg, legupper, thigh]
  LowerLeg: [lowerleg, lowleg, leglower, calf, shin, knee]
  Leg: [leg] # either of those, or the whole of it
  Foot: [foot, ankle]
  Toes: [toes, toe, ball]
fingers:
  Thumb: [thumb]
  Index: [index]
  Middle: [middle, mid]
  Ring: [ring]
  Little: [little, pinky, pinkie]
# A joint with one of these words belongs to the head, wherever the file hangs it.
face: [jaw, chin, lip, teeth, tongue, nose, cheek, eye, lid, brow, forehead, temple, ear]
# A pair of branches with one of these words is not taken for arms by its shape.
not_arms: [leg, paw, ear, horn, antenna, tail, neck, fin]
# MikuMikuDance's words. The longest that fits is taken.
japanese: {左: left, 右: right, 下半身: pelvis, 上半身: spine, 首: neck, 頭: head, 目: eye, 両目: eyes,
           肩: shoulder, 腕: upperarm, ひじ: elbow, 肘: elbow, 手首: wrist, 捩: twist, 足: thigh,
           ひざ: knee, 膝: knee, 足首: ankle, つま先: toe, 足先: toe, 先: tip, 親指: thumb,
           人指: index, 人差指: index, 中指: middle, 薬指: ring, 小指: little, あご: jaw, 顎: jaw,
           ダミー: dummy}
