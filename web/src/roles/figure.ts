import { SIDES } from "../protocol";
import { button, el, setPressed, svg } from "../ui/dom";
import { capitalised, inWords } from "../ui/words";
import type { Draft } from "./draft";

type Spot = [role: string, across: number, down: number];

const [WIDTH, HEIGHT] = [238, 396];
const REQUIRED = /^(hips|spine|head)$|(Arm|Hand|Leg|Foot)$/;
const BONES = ["Proximal", "Intermediate", "Distal"];

/** The chains of roles in a figure that faces the viewer, in pixels from its top centre. */
function lines(): Spot[][] {
  const trunk = ["hips", "spine", "chest", "upperChest", "neck", "jaw", "head"].map(
    (role, at): Spot => [role, 0, 162 - 23 * at],
  );
  const limbs = SIDES.flatMap((side) => {
    const out = side === "left" ? 1 : -1;
    const line = (...spots: Spot[]) =>
      spots.map(([part, across, down]): Spot => [side + part, out * across, down]);
    const fingers = ["Index", "Middle", "Ring", "Little"].map((finger, at) =>
      line(...BONES.map((bone, n): Spot => [finger + bone, 46 + 20 * at, 344 + 20 * n])),
    );
    const thumb = ["Metacarpal", "Proximal", "Distal"];
    return [
      line(["Eye", 22, 12]),
      [
        trunk[3],
        ...line(["Shoulder", 24, 82], ["UpperArm", 50, 86]),
        ...line(["LowerArm", 78, 122], ["Hand", 100, 160]),
      ],
      [
        trunk[0],
        ...line(["UpperLeg", 24, 180], ["LowerLeg", 28, 228]),
        ...line(["Foot", 30, 276], ["Toes", 54, 286]),
      ],
      line(...thumb.map((bone, n): Spot => [`Thumb${bone}`, 26 - 6 * n, 326 + 20 * n])),
      ...fingers,
    ];
  });
  return [trunk, ...limbs];
}

/** A role's status: the CSS class of its mark, and its joint's name or why it has none. */
export function standing({ review, picks }: Draft, role: string): [kind: string, words: string] {
  const [joint, doubt] = [review?.roles[role], review?.doubts[role]];
  const name = picks[role] ?? review?.joints[joint ?? -1]?.name;
  if (joint === -1 && !name) return ["supplied", "Supplied from the mesh"];
  if (name && doubt) return ["doubtful", name];
  if (name) return [role in picks ? "picked" : "found", name];
  return REQUIRED.test(role) ? ["missing", "Missing"] : ["unused", "Not used"];
}

/** A stick figure with a button for each role. */
export class RoleFigure {
  readonly element = el("div", "role-figure");
  private readonly marks = new Map<string, HTMLElement>();

  constructor(choose: (role: string) => void) {
    const [drawing, path] = [svg("svg"), svg("path")];
    const strokes = lines().map((line) => `M${line.map(([, x, y]) => `${WIDTH / 2 + x} ${y}`)}`);
    path.setAttribute("d", strokes.join(""));
    drawing.append(path);
    this.element.style.height = `${HEIGHT}px`;
    this.element.append(drawing);
    for (const side of SIDES)
      this.element.append(el("small", side, `${capitalised(side)} fingers`));
    for (const [role, across, down] of lines().flat()) {
      if (this.marks.has(role)) continue;
      const mark = button("", () => choose(role));
      mark.ariaLabel = capitalised(inWords(role));
      Object.assign(mark.style, { left: `${WIDTH / 2 + across}px`, top: `${down}px` });
      this.marks.set(role, mark);
      this.element.append(mark);
    }
  }

  show(draft: Draft, chosen: string): void {
    for (const [role, mark] of this.marks) {
      const [kind, words] = standing(draft, role);
      mark.className = `mark ${kind}`;
      mark.title = `${mark.ariaLabel}: ${words}`;
      setPressed(mark, role === chosen);
    }
  }
}
