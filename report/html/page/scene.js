// Draws boxes and lines in three dimensions on a canvas, to rotate, zoom, pan and pick from.
// The projection is parallel, z is up, and what is nearer is painted later.

/**
 * @typedef {[number, number, number]} Point
 * @typedef {{at: Point, size: Point, colour: string, describe?: () => string, choose?: () => void,
 *   outlined?: boolean, ringed?: boolean}} Box `at` is its lowest corner; a small one gets a ring with its
 *   outline
 * @typedef {{points: Point[], colour: string, width?: number, fill?: string}} Line
 * @typedef {{at: Point, text: string, colour?: string, align?: CanvasTextAlign}} Label
 * @typedef {{size: Point, floor: Line[], boxes: Box[], lines: Line[], labels: Label[]}} Model
 * @typedef {{yaw: number, pitch: number, zoom: number, x: number, y: number}} Camera
 */

const FACE_SHADES = [0.72, 0.86, 1];
const MOST_BOXES_IN_MOTION = 2500;
const REST_MILLISECONDS = 200;
const DRAG_PIXELS = 4;
const RING_PIXELS = 6;
const LABEL_PIXELS = 180;

/** @param {number} x @param {number} y @param {number} z @param {number} width @param {number} depth
 * @returns {Point[]} */
function rectangle(x, y, z, width, depth) {
  return [[x, y, z], [x + width, y, z], [x + width, y + depth, z], [x, y + depth, z], [x, y, z]];
}

/** @type {Map<string, string[]>} */
const shadesByColour = new Map();

/** @param {string} colour as #rrggbb @returns {string[]} for the faces across x, y and z */
function shadesOf(colour) {
  let shades = shadesByColour.get(colour);
  if (!shades) {
    const parts = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
    shades = FACE_SHADES.map((shade) => `rgb(${parts.map((part) => Math.round(part * shade)).join()})`);
    shadesByColour.set(colour, shades);
  }
  return shades;
}

class Scene {
  /** @param {string} name @param {Camera} home */
  constructor(name, home) {
    this.home = home;
    this.camera = {...home };
    /** @type {Model} */
    this.model = { size: [1, 1, 1], floor: [], boxes: [], lines: [], labels: [] };
    this.canvas = element("canvas", { id: name, tabIndex: 0, ariaLabel: `${name} view` });
    this.context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    this.help = "Drag or arrows: rotate. Shift-drag: pan. Wheel, + and -: zoom. 0: reset.";
    this.canvas.title = this.help;
    this.readout = element("p", { className: "readout", id: `${name}-readout` }, this.help);
    this.node = element("div", { className: "scene" }, this.canvas, this.readout);
    /** The screen's x and y, and nearness, as sums over x, y, z and 1. */
    this.rows = [[0, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]];
    /** @type {Box[]} farthest first */
    this.sorted = [];
    /** @type {{x: number, y: number, moved: boolean} | null} */
    this.drag = null;
    this.isDue = false;
    this.settling = 0;
    this.listen();
    new ResizeObserver(() => this.redraw()).observe(this.canvas);
  }

  /** @param {Model} model */
  show(model) {
    this.model = model;
    this.describe(undefined);
    this.redraw();
  }

  /** Many boxes are drawn as dots while anything moves, and in full once it rests. */
  redraw() {
    if (this.isDue) return;
    this.isDue = true;
    requestAnimationFrame(() => {
      this.isDue = false;
      const isHurried = this.model.boxes.length > MOST_BOXES_IN_MOTION;
      this.draw(isHurried);
      clearTimeout(this.settling);
      if (isHurried) this.settling = setTimeout(() => this.draw(false), REST_MILLISECONDS);
    });
  }

  listen() {
    const { canvas } = this;
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.drag = { x: event.offsetX, y: event.offsetY, moved: false };
    };
    canvas.onpointermove = (event) => (this.drag ? this.follow(this.drag, event) : this.point(event));
    canvas.onpointerup = canvas.onpointercancel = (event) => {
      if (this.drag && !this.drag.moved && event.type === "pointerup") this.point(event)?.choose?.();
      this.drag = null;
      this.redraw();
    };
    canvas.onwheel = (event) => {
      event.preventDefault();
      this.zoomBy(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), event.offsetX, event.offsetY);
    };
    canvas.onkeydown = (event) => this.press(event);
  }

  /** @param {number} right @param {number} down both in radians */
  turn(right, down) {
    this.camera.yaw += right;
    this.camera.pitch = Math.max(0, Math.min(Math.PI / 2, this.camera.pitch + down));
    this.redraw();
  }

  /**
   * Keeps the point at `x` and `y` in place.
   * @param {number} wanted
   * @param {number} x
   * @param {number} y
   */
  zoomBy(wanted, x = this.canvas.clientWidth / 2, y = this.canvas.clientHeight / 2) {
    const { camera, canvas } = this;
    const factor = Math.max(0.3, Math.min(60, camera.zoom * wanted)) / camera.zoom;
    camera.x += (x - canvas.clientWidth / 2 - camera.x) * (1 - factor);
    camera.y += (y - canvas.clientHeight / 2 - camera.y) * (1 - factor);
    camera.zoom *= factor;
    this.redraw();
  }

  /** @param {{x: number, y: number, moved: boolean}} drag @param {PointerEvent} event */
  follow(drag, event) {
    const right = event.offsetX - drag.x;
    const down = event.offsetY - drag.y;
    if (!drag.moved && Math.hypot(right, down) < DRAG_PIXELS) return;
    this.drag = { x: event.offsetX, y: event.offsetY, moved: true };
    if (!event.shiftKey) return this.turn(right / 150, down / 150);
    this.camera.x += right;
    this.camera.y += down;
    this.redraw();
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      ArrowLeft: () => this.turn(-0.1, 0),
      ArrowRight: () => this.turn(0.1, 0),
      ArrowUp: () => this.turn(0, -0.1),
      ArrowDown: () => this.turn(0, 0.1),
      "+": () => this.zoomBy(1.25),
      "=": () => this.zoomBy(1.25),
      "-": () => this.zoomBy(0.8),
      0: () => (this.camera = {...this.home }),
    };
    const action = actions[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
    this.redraw();
  }

  /** @param {Box | undefined} pointed without one, the box that was picked is described */
  describe(pointed) {
    const box = pointed ?? this.model.boxes.find((each) => each.outlined);
    this.readout.textContent = box?.describe?.() ?? this.help;
    this.readout.classList.toggle("picked", Boolean(box));
  }

  /**
   * Describes the nearest box under the pointer.
   * @param {PointerEvent} event
   * @returns {Box | undefined}
   */
  point(event) {
    let found;
    for (let at = this.sorted.length - 1; at >= 0 && !found; at--)
      if (this.sorted[at].describe && this.covers(this.sorted[at], event.offsetX, event.offsetY))
        found = this.sorted[at];
    this.describe(found);
    this.canvas.style.cursor = found?.choose ? "pointer" : "grab";
    return found;
  }

  /**
   * A box looks like a hexagon with sides along its edges, so it is tested across each of them.
   * @param {Box} box
   * @param {number} x
   * @param {number} y
   * @returns {boolean}
   */
  covers(box, x, y) {
    const [across, down] = this.rows;
    const right = x - this.along(0, box.at, box.size);
    const below = y - this.along(1, box.at, box.size);
    for (let edge = 0; edge < 3; edge++) {
      let reach = 1.5 * Math.hypot(across[edge], down[edge]);
      for (let axis = 0; axis < 3; axis++)
        reach += (Math.abs(across[axis] * down[edge] - down[axis] * across[edge]) * box.size[axis]) / 2;
      if (Math.abs(right * down[edge] - below * across[edge]) > reach) return false;
    }
    return true;
  }

  /**
   * One of `rows`, for a point or the middle of a box.
   * @param {number} row
   * @param {Point} at
   * @param {Point} size
   * @returns {number}
   */
  along(row, at, size = [0, 0, 0]) {
    const [x, y, z, base] = this.rows[row];
    return base + x * (at[0] + size[0] / 2) + y * (at[1] + size[1] / 2) + z * (at[2] + size[2] / 2);
  }

  /** @param {number} yaw @param {number} pitch @returns {number[][]} */
  static axes(yaw, pitch) {
    const [sine, cosine, rise, level] = [Math.sin(yaw), Math.cos(yaw), Math.sin(pitch), Math.cos(pitch)];
    return [
      [cosine, -sine, 0], [-sine * rise, -cosine * rise, -level], [-sine * level, -cosine * level, rise]
    ];
  }

  /** The scale fits the model as it is seen from home, so that it does not change while it turns. */
  aim() {
    const { camera, canvas, model } = this;
    /** @param {number[]} row */
    const span = (row) => row.reduce((sum, part, axis) => sum + Math.abs(part) * model.size[axis], 0);
    const [wide, tall] = Scene.axes(this.home.yaw, this.home.pitch).map(span);
    const scale =
        camera.zoom * Math.min((canvas.clientWidth - LABEL_PIXELS) / wide, (canvas.clientHeight - 60) / tall);
    const middle = [canvas.clientWidth / 2 + camera.x, canvas.clientHeight / 2 + camera.y, 0];
    this.rows =
        Scene.axes(camera.yaw, camera.pitch)
            .map(
                (row, index) => [...row.map((part) => part * scale),
                                 middle[index] -
                                     row.reduce(
                                         (sum, part, axis) => sum + (part * scale * model.size[axis]) / 2, 0),
    ]);
  }

  /** @param {Line} line */
  drawLine(line) {
    const { context } = this;
    context.beginPath();
    for (const point of line.points) context.lineTo(this.along(0, point), this.along(1, point));
    if (line.fill) {
      context.fillStyle = line.fill;
      context.fill();
    }
    context.strokeStyle = line.colour;
    context.lineWidth = line.width ?? 1;
    context.stroke();
  }

  /** @param {Box} box @param {number} axis the one that the face lies across */
  drawFace(box, axis) {
    const { context } = this;
    const [across, down, near] = this.rows;
    const [one, other] = [(axis + 1) % 3, (axis + 2) % 3];
    const lift = near[axis] > 0 ? box.size[axis] : 0;
    const x = this.along(0, box.at) + across[axis] * lift;
    const y = this.along(1, box.at) + down[axis] * lift;
    const [oneX, oneY] = [across[one] * box.size[one], down[one] * box.size[one]];
    const [otherX, otherY] = [across[other] * box.size[other], down[other] * box.size[other]];
    context.beginPath();
    context.moveTo(x, y);
    context.lineTo(x + oneX, y + oneY);
    context.lineTo(x + oneX + otherX, y + oneY + otherY);
    context.lineTo(x + otherX, y + otherY);
    context.closePath();
    context.fillStyle = shadesOf(box.colour)[axis];
    context.fill();
    if (box.outlined) context.stroke();
  }

  /** @param {boolean} isHurried */
  drawBoxes(isHurried) {
    const { context } = this;
    const ranked = this.model.boxes.map((box) => ({ box, near: this.along(2, box.at, box.size) }));
    this.sorted = ranked.sort((a, b) => a.near - b.near).map(({ box }) => box);
    context.strokeStyle = "#111";
    context.lineWidth = 2;
    for (const box of this.sorted) {
      const pixels = Math.max(...box.size) * Math.hypot(this.rows[0][0], this.rows[0][1]);
      if (box.outlined || (pixels > 3 && !isHurried)) {
        for (let axis = 0; axis < 3; axis++) this.drawFace(box, axis);
        continue;
      }
      const side = Math.max(2, Math.min(pixels, 8));
      context.fillStyle = box.colour;
      context.fillRect(this.along(0, box.at, box.size) - side / 2, this.along(1, box.at, box.size) - side / 2,
                       side, side);
    }
  }

  /** It lies over everything, since other boxes may hide the one that was picked. */
  drawRing() {
    const box = this.model.boxes.find((each) => each.outlined && each.ringed);
    if (!box) return;
    Object.assign(this.context, { strokeStyle: "#111", lineWidth: 2 }).beginPath();
    const radius = RING_PIXELS + Math.hypot(this.rows[0][0], this.rows[0][1]) * box.size[0];
    this.context.arc(this.along(0, box.at, box.size), this.along(1, box.at, box.size), radius, 0,
                     2 * Math.PI);
    this.context.stroke();
  }

  /** @param {Label} label @returns {string} without the last words of one that runs off the left edge */
  fittingText({ at, text, align }) {
    const words = text.split(" ");
    let fitting = text;
    while (align === "right" && words.length > 1 &&
           this.context.measureText(fitting).width + 8 > this.along(0, at)) {
      words.pop();
      fitting = `${words.join(" ")}\u2026`;
    }
    return fitting;
  }

  /** One that would cover an earlier one is left out. */
  drawLabels() {
    const { context } = this;
    /** @type {{left: number, right: number, y: number}[]} */
    const taken = [];
    Object.assign(context, {
      font: "12px sans-serif",
      textBaseline: "middle",
      strokeStyle: "#fff",
      lineWidth: 3,
      lineJoin: "round"
    });
    for (const label of this.model.labels) {
      const text = this.fittingText(label);
      const { width } = context.measureText(text);
      const y = this.along(1, label.at);
      const left = this.along(0, label.at) -
          (label.align === "right"    ? width + 6 :
               label.align === "left" ? -6 :
                                        width / 2);
      if (taken.some((box) => Math.abs(box.y - y) < 13 && left < box.right && left + width + 4 > box.left))
        continue;
      taken.push({ left, right: left + width + 4, y });
      context.fillStyle = label.colour ?? "#222";
      context.strokeText(text, left, y);
      context.fillText(text, left, y);
    }
  }

  /** @param {boolean} isHurried */
  draw(isHurried) {
    const { canvas, model } = this;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    this.context.scale(devicePixelRatio, devicePixelRatio);
    this.aim();
    for (const line of model.floor) this.drawLine(line);
    this.drawBoxes(isHurried);
    for (const line of model.lines) this.drawLine(line);
    this.drawRing();
    this.drawLabels();
  }
}
