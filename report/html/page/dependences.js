// NaraView's data dependence view: arrays on the floor, iterations upwards, and poles between them.

const MARK_KINDS = [
  { text: "read", colour: "#2f6fdb" },
  { text: "written", colour: "#e03a3a" },
  { text: "read and written", colour: "#9445c9" },
];
const POLE_KINDS = [
  { text: "lifetime pole", colour: "#17924a" },
  { text: "anti-dependence pole", colour: "#e8960c" },
];
const ITEM_NUMBERS = 6;
const MOST_GRID_PLANES = 24;

/**
 * @typedef {{x: number, y: number, width: number, depth: number}} Plot an array's place on the floor
 * @typedef {{cut: number, first: number, last: number, poles: boolean[], grid: boolean,
 *   hidden: Set<number>, picked: string}} ViewSettings
 */

/** @param {Extent} extent @returns {number} */
function cellsOf(extent) {
  return Math.floor((extent.high - extent.low) / extent.bin) + 1;
}

/**
 * Shelves of about equal length and depth.
 * @param {NestView} view
 * @returns {{plots: (Plot | null)[], width: number, depth: number}}
 */
function layOutFloor(view) {
  const sizes =
      view.patches.map((patch) => patch && { width: cellsOf(patch.columns), depth: cellsOf(patch.rows) });
  const longest = Math.max(8, ...sizes.map((size) => (size ? Math.max(size.width, size.depth) : 0)));
  const gap = longest / 4;
  const area = sizes.reduce((sum, size) => sum + (size ? (size.width + gap) * (size.depth + gap) : 0), 0);
  let [x, y, width, depth] = [0, 0, 1, 1];
  const plots = sizes.map((size) => {
    if (!size) return null;
    if (x && x + size.width > Math.max(longest, 1.8 * Math.sqrt(area))) [x, y] = [0, depth + gap];
    const plot = { x, y, ...size };
    [width, depth] = [Math.max(width, x + size.width), Math.max(depth, y + size.depth)];
    x += size.width + gap;
    return plot;
  });
  return { plots, width, depth };
}

/** @param {Extent} extent @param {number} cell @returns {number[]} the first and last index in it */
function indicesOf(extent, cell) {
  const low = extent.low + cell * extent.bin;
  return [low, Math.min(low + extent.bin - 1, extent.high)];
}

/**
 * A row stands for all the dimensions but the one that runs along the memory.
 * @param {Patch} patch @param {number} column @param {number} row @returns {string} as the source writes it
 */
function elementName(patch, column, row) {
  let [low, high] = indicesOf(patch.rows, row);
  const subscripts = patch.dimensions.map(([lower, length], at) => {
    let range = at ? [low, high] : indicesOf(patch.columns, column);
    if (at && length) {
      const outer = range.map((index) => Math.floor(index / length));
      range = outer[0] === outer[1] ? range.map((index) => index % length) : [0, length - 1];
      [low, high] = outer;
    }
    return [...new Set(range)].map((index) => lower + index).join(patch.isFortran ? ":" : "..");
  });
  if (!subscripts.length) return patch.name;
  return patch.isFortran ? `${patch.name}(${subscripts.join()})` :
                           `${patch.name}[${subscripts.reverse().join("][")}]`;
}

/** @param {NestView} view @param {number[]} item @returns {string} */
function describeMark(view, [index, column, row, , layer, bits]) {
  const name = elementName(/** @type {Patch} */ (view.patches[index]), column, row);
  const planes = Math.min(view.planesInLayer, view.planes - layer * view.planesInLayer);
  const when = planes > 1 ? `in the ${exact(planes)} iterations from` : "in iteration";
  return `${name} is ${MARK_KINDS[bits - 1].text} ${when} ${view.layers[layer].name}`;
}

/** @param {string} text @returns {number[][]} */
function itemsOf(text) {
  const numbers = text.split(" ").slice(0, -1).map(Number);
  return Array.from({ length: numbers.length / ITEM_NUMBERS },
                    (_, at) => numbers.slice(at * ITEM_NUMBERS, (at + 1) * ITEM_NUMBERS));
}

/** Builds the model of the layers from `settings.first` to `settings.last`. */
class DependenceModel {
  /** @param {NestView} view @param {ViewSettings} settings @param {(item: number[]) => void} pick */
  constructor(view, settings, pick) {
    const { plots, width, depth } = layOutFloor(view);
    const count = settings.last - settings.first + 1;
    this.view = view;
    this.settings = settings;
    this.plots = plots;
    this.step = (Math.max(width, depth, 8) * 0.9) / Math.max(count, 6);
    /** @type {Point} */
    this.size = [width, depth, count * this.step];
    /** @type {Line[]} */
    this.floor = [];
    /** @type {Line[]} */
    this.lines = [];
    /** @type {Label[]} */
    this.labels = [];
    /** @type {Box[]} */
    this.boxes = itemsOf(view.marks).flatMap((item) => this.mark(item, pick));
    this.addMap();
    itemsOf(view.poles).forEach((item) => this.addPole(item));
    this.addLayers();
  }

  /** @param {number} layer @returns {number} the height of its underside */
  heightOf(layer) {
    return Math.max(0, Math.min(this.size[2], (layer - this.settings.first) * this.step));
  }

  /** @param {number[]} item @param {(item: number[]) => void} pick @returns {Box[]} */
  mark(item, pick) {
    const [index, column, row, , layer, bits] = item;
    const plot = this.plots[index];
    if (!plot || this.settings.hidden.has(index) || layer < this.settings.first || layer > this.settings.last)
      return [];
    const height = Math.min(0.8, this.step * 0.8);
    return [{
      at: [plot.x + column + 0.1, plot.y + row + 0.1, this.heightOf(layer + 0.5) - height / 2],
      size: [0.8, 0.8, height],
      colour: MARK_KINDS[bits - 1].colour,
      describe: () => describeMark(this.view, item),
      choose: () => pick(item),
      outlined: item.join() === this.settings.picked,
      ringed: true,
    }];
  }

  /** @param {number[]} item */
  addPole([index, column, row, to, from, bits]) {
    const plot = this.plots[index];
    if (!plot || this.settings.hidden.has(index)) return;
    POLE_KINDS.forEach(({ colour }, kind) => {
      const [x, y] = [plot.x + column + 0.4 + 0.2 * kind, plot.y + row + 0.5];
      const crosses = from < this.settings.cut && to >= this.settings.cut;
      if (bits & (1 << kind) && this.settings.poles[kind])
        this.lines.push({
          points: [[x, y, this.heightOf(from + 0.5)], [x, y, this.heightOf(to + 0.5)]],
          colour: crosses ? colour : `${colour}70`,
          width: crosses ? 2 : 1,
        });
    });
  }

  addMap() {
    this.plots.forEach((plot, index) => {
      if (!plot) return;
      this.floor.push({
        points: rectangle(plot.x, plot.y, 0, plot.width, plot.depth),
        colour: "#9aa1ab",
        fill: "#eceef1"
      });
      this.labels.push({
        at: [plot.x + plot.width / 2, plot.y - this.size[0] / 25, 0],
        text: this.view.patches[index]?.name ?? ""
      });
    });
  }

  addLayers() {
    const { first, last, cut, grid } = this.settings;
    const [width, depth, height] = this.size;
    /** @param {number} layer */
    const outline = (layer) => rectangle(0, 0, this.heightOf(layer), width, depth);
    const layers = this.view.layers.map((layer, index) => ({...layer, index })).slice(first, last + 1);
    const marked = layers.filter((layer) => layer.begins !== null);
    const outermost = marked.length > MOST_GRID_PLANES ? marked.filter((layer) => !layer.begins) : marked;
    const drawn = grid && outermost.length <= MOST_GRID_PLANES ? outermost : [];
    for (const layer of drawn)
      this.floor.push({ points: outline(layer.index), colour: layer.begins ? "#e3e5e9" : "#b9bec6" });
    this.floor.push({ points: [[0, depth, 0], [0, depth, height]], colour: "#9aa1ab" });
    if (cut >= first && cut <= last) {
      this.lines.push({ points: outline(cut), colour: "#a07800", fill: "#ffd43b26" });
      this.labels.push({ at: [width, 0, this.heightOf(cut)], text: "cut", align: "left", colour: "#806000" });
    }
    const evenlySpaced = layers.filter((_, at) => at % Math.ceil(layers.length / 8) === 0);
    for (const layer of drawn.length > 1 ? drawn : evenlySpaced)
      this.labels.push({
        at: [0, depth, this.heightOf(layer.index + 0.5)],
        text: layer.name,
        align: "right",
        colour: "#5f6672"
      });
  }
}

/** @param {string} id @param {number} last @param {number} value @param {(value: number) => void} change
 * @returns {HTMLInputElement} */
function slider(id, last, value, change) {
  const made = element("input", { id, type: "range", min: "0", max: String(last) });
  made.valueAsNumber = value;
  made.oninput = () => change(made.valueAsNumber);
  return made;
}

/** @param {NestView} view @param {Scene} scene @returns {HTMLElement} the controls of the view */
function showView(view, scene) {
  const last = view.layers.length - 1;
  /** @type {ViewSettings} */
  const settings = {
    cut: Math.ceil(last / 2),
    first: 0,
    last,
    poles: [true, true],
    grid: true,
    hidden: new Set(),
    picked: ""
  };
  const crossing = element("p", { id: "crossing" });
  /** @param {Partial<ViewSettings>} changes */
  const change = (changes) => {
    const layer = view.layers[Object.assign(settings, changes).cut];
    [cut.valueAsNumber, from.valueAsNumber, to.valueAsNumber] = [settings.cut, settings.first, settings.last];
    crossing.textContent =
        `${counted(layer.written, "byte")} written before ${layer.name} are read from there on; ` +
        `${counted(layer.inputs, "byte")} of input are read on both sides.`;
    scene.show(new DependenceModel(view, settings, (item) => change({ cut: item[4], picked: item.join() })));
  };
  const cut = slider("cut", last, 0, (value) => change({ cut: value }));
  const from = slider("first-layer", last, 0,
                      (value) => change({ first: value, last: Math.max(value, settings.last) }));
  const to = slider("last-layer", last, last,
                    (value) => change({ last: value, first: Math.min(value, settings.first) }));
  const poles = POLE_KINDS.map(({ text, colour }, kind) => checkbox(
                                   swatch(text, colour), true,
                                   (on) => change({ poles: Object.assign(settings.poles, { [kind]: on }) })));
  const arrays = view.patches.map((patch, index) => patch && checkbox(patch.name, true, (on) => {
                                                      settings.hidden[on ? "delete" : "add"](index);
                                                      change({});
                                                    }));
  change({});
  return element(
      "div",
      { className: "controls" },
      element("p", {}, element("label", {}, "Cut ", cut), element("label", {}, "Show from ", from),
              element("label", {}, "to ", to)),
      crossing,
      element("p", {}, ...MARK_KINDS.map(({ text, colour }) => swatch(text, colour)), ...poles,
              checkbox("iteration grid", true, (grid) => change({ grid }))),
      element("p", {}, "Arrays: ", ...arrays),
  );
}

/** @param {Nest} nest @param {NestView} view @returns {string} */
function viewTitle(nest, view) {
  const part = view.planes < nest.planes ? `The first ${exact(view.planes)}` : `All ${exact(view.planes)}`;
  return `${part} recorded innermost iterations, ${
      view.planesInLayer > 1 ? `${exact(view.planesInLayer)} to a layer` : "one by one"}`;
}

/** @param {Nest | undefined} nest @returns {Child[]} */
function dependenceView(nest) {
  if (!nest)
    return [note("Its iterations were not recorded, or did not fit in this page; export again with -loop.")];
  const scene = new Scene("dependences", { yaw: 0.5, pitch: 0.4, zoom: 1, x: 35, y: 0 });
  const choice = element("select", { id: "view", ariaLabel: "View" },
                         ...nest.views.map((view) => element("option", {}, viewTitle(nest, view))));
  const controls = element("div", {}, showView(nest.views[0], scene));
  choice.onchange = () => controls.replaceChildren(showView(nest.views[choice.selectedIndex], scene));
  const hidden = nest.hiddenArrays ? ` ${counted(nest.hiddenArrays, "further array")} did not fit.` : "";
  return [
    element("p", {}, choice), scene.node, controls,
    note(`Recorded: ${nest.recorded}. Values in registers are not shown.${hidden}`)
  ];
}
