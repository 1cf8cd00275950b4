import { MathUtils, Vector3 } from "three";
import { el } from "../ui/dom";
import { onScrub } from "../ui/scrub";

const KEY_SPEED = 1.6; // pad half-widths a second
const SPRUNG_SPEED = 5;

/** A pad with three axes from -1 to 1. A drag sets x and y, the wheel sets z, and keys set all. */
export class Pad {
  readonly value = new Vector3();
  readonly element: HTMLElement;
  private readonly knob = el("i");
  private readonly label = el("span");
  private home = new Vector3();
  private sprung = false;
  private dragged = false;

  /** `keys` are key codes in pairs, to decrease and to increase x, y and z. */
  constructor(
    label: string,
    hint: string,
    readonly keys: string[],
  ) {
    const surface = el("div", "pad", this.knob);
    surface.id = `pad-${label.toLowerCase()}`;
    this.element = el("div", "", el("div", "line", this.label, el("small", "", hint)), surface);
    onScrub(surface, ({ clientX, clientY }) => {
      const { left, top, width, height } = surface.getBoundingClientRect();
      this.value.x = (2 * (clientX - left)) / width - 1;
      this.value.y = 1 - (2 * (clientY - top)) / height;
    });
    surface.ongotpointercapture = () => Object.assign(this, { dragged: true });
    surface.onlostpointercapture = () => Object.assign(this, { dragged: false });
    surface.onwheel = (event) => {
      event.preventDefault();
      this.value.z -= MathUtils.clamp(event.deltaY / 600, -0.2, 0.2);
    };
    surface.ondblclick = () => this.reset();
  }

  /** Labels the pad, and sets its resting `height`. A `sprung` pad returns to rest when let go. */
  assign(label: string, height = 0, sprung = false): void {
    this.label.textContent = label;
    if (height === this.home.y && sprung === this.sprung) return;
    [this.home, this.sprung] = [new Vector3(0, height, 0), sprung];
    this.reset();
  }

  reset(): void {
    this.value.copy(this.home);
  }

  /** The knob's offset from its rest position. */
  get offset(): Vector3 {
    return this.value.clone().sub(this.home);
  }

  update(held: Set<string>, seconds: number): void {
    const [x, y, z] = [0, 2, 4].map((i) => +held.has(this.keys[i + 1]) - +held.has(this.keys[i]));
    const step = new Vector3(x, y, z).multiplyScalar(KEY_SPEED * seconds);
    if (this.sprung && !this.dragged) {
      const most = SPRUNG_SPEED * seconds;
      step.x = MathUtils.clamp(x - this.value.x, -most, most);
      step.y = MathUtils.clamp(y - this.value.y, -most, most);
    }
    this.value.add(step).clampScalar(-1, 1);
    this.knob.style.left = `${50 + 44 * this.value.x}%`;
    this.knob.style.top = `${50 - 44 * this.value.y}%`;
    this.knob.style.scale = `${1 - 0.4 * this.value.z}`;
  }
}
