# Words by which joints are recognised. A name is split at separators, digits and changes of
# case; its prefix, side and filler words are dropped, and what remains is joined and looked up.
# Within a list, earlier words win.
left: [left, l, lf, lft]
right: [right, r, rt, rgt]
filler: [mixamorig, mixamo, def, bip, biped, valve, cc, base, j, jnt, joint, b, bn, bone, c, f,
         skeleton, character, armature, rig, bind, bend]
# A joint with one of these words is a control or an aid, and takes no role.
helpers: [ik, fk, ctrl, control, pole, target, mch, org, twist, roll, end, leaf, nub, tip, top,
          slot, handslot, socket, share, scale]
# So are these, except in the thumb, whose first bone they are.
palm_bones: [metacarpal, carpal, palm]
parts:
  Head: [head]
  Jaw: [jaw]
  Eye: [eye, faceeye]
  UpperArm: [upperarm, uparm, armupper, shldr, arm]
  LowerArm: [lowerarm, forearm, lowarm, armlower, elbow]
  Hand: [hand, wrist]
  UpperLeg: [upperleg, upleg, legupper, thigh]
  LowerLeg: [lowerleg, lowleg, leglower, calf, shin, knee]
  Foot: [foot, ankle]
fingers:
  Thumb: [thumb]
  Index: [index]
  Middle: [middle, mid]
  Ring: [ring]
  Little: [little, pinky, pinkie]
