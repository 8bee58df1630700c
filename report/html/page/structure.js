// NaraView's program structure view: the program's flow, loop depth and degree of parallelism.

/** @type {Record<string, string>} */
const VERDICT_COLOURS = {
  parallel: "#2f9e57",
  reduction: "#1b9db3",
  dependent: "#d9572b",
  unknown: "#959ba5"
};
const STRUCTURE_SIZE = {
  flow: 100,
  depth: 9,
  doubling: 2.4
};

/**
 * The iterations that could run at once.
 * @param {Loop} loop
 * @returns {number}
 */
function parallelism(loop) {
  const isSafe = loop.verdict === "parallel" || loop.verdict === "reduction";
  return isSafe && loop.entries ? Math.max(1, Math.round(loop.iterations.value / loop.entries)) : 1;
}

/** @returns {number[]} the loops' indices in program order, each before those inside it */
function programOrder() {
  /** @type {Map<number | null, number[]>} */
  const children = new Map();
  allLoops.forEach((loop, index) =>
                       children.get(loop.parent)?.push(index) ?? children.set(loop.parent, [index]));
  /** @type {(parent: number | null) => number[]} */
  const under = (parent) => (children.get(parent) ?? []).flatMap((index) => [index, ...under(index)]);
  return under(null);
}

/**
 * A loop is as long as its share of the time, but never too short to see or to hold its inner loops.
 * @returns {{begin: number, length: number}[]} along the flow, from 0 to 1
 */
function flowSpans() {
  const least = 0.25 / allLoops.length;
  const inner = allLoops.map(() => 0);
  const lengths = allLoops.map(() => 0);
  let total = 0;
  for (let index = allLoops.length - 1; index >= 0; index--) {
    const { parent, time } = allLoops[index];
    lengths[index] = Math.max(time.value, least, inner[index]);
    if (parent === null)
      total += lengths[index];
    else
      inner[parent] += lengths[index];
  }
  /** @type {Map<number | null, number>} where each one's next inner loop begins */
  const next = new Map();
  return allLoops.map(({ parent }, index) => {
    const begin = next.get(parent) ?? 0;
    next.set(parent, begin + lengths[index]).set(index, begin);
    return { begin: begin / total, length: lengths[index] / total };
  });
}

/** @param {Loop} loop @returns {string} */
function loopSummary(loop) {
  return `${loop.place.text}: ${loop.verdict}, ${loop.time.text} of the time, depth ${
      loop.depth + 1}, parallelism ${exact(parallelism(loop))}`;
}

/** @param {Point} size @param {number} levels @returns {{floor: Line[], labels: Label[]}} */
function structureAxes([width, depth, height], levels) {
  /** @type {Line[]} */
  const floor = [{ points: rectangle(0, 0, 0, width, depth), colour: "#c8ccd2", fill: "#f3f4f6" }];
  /** @type {Label[]} */
  const labels = [
    {
      at: [width * 0.6, -8, 0],
      text: "flow of the program, by share of time \u2192",
      align: "right",
      colour: "#5f6672"
    },
    { at: [0, depth, height + 2], text: "parallelism", colour: "#5f6672" },
  ];
  for (let level = 0; level < levels; level++)
    labels.push({
      at: [width, ((level + 0.5) * depth) / levels, 0],
      text: `depth ${level + 1}`,
      align: "left",
      colour: "#5f6672"
    });
  for (let power = 0; 1 + power * STRUCTURE_SIZE.doubling <= height; power += 2) {
    const z = 1 + power * STRUCTURE_SIZE.doubling;
    floor.push({ points: [[0, 0, z], [0, depth, z], [width, depth, z]], colour: "#dfe2e6" });
    labels.push({ at: [0, 0, z], text: exact(2 ** power), align: "right", colour: "#5f6672" });
  }
  return { floor, labels };
}

/** @param {number} chosen @param {(index: number) => void} choose @returns {Model} */
function structureModel(chosen, choose) {
  const { flow, depth, doubling } = STRUCTURE_SIZE;
  const levels = allLoops.reduce((most, loop) => Math.max(most, loop.depth + 1), 1);
  /** @type {Box[]} */
  const boxes = [];
  /** @type {Label[]} */
  const names = [];
  flowSpans().forEach((span, index) => {
    const loop = allLoops[index];
    const [x, length] = [span.begin * flow, span.length * flow - Math.min(0.5, span.length * flow * 0.2)];
    const [y, height] = [(loop.depth + 0.3) * depth, 1 + Math.log2(parallelism(loop)) * doubling];
    boxes.push({
      at: [x, y, 0],
      size: [length, depth * 0.4, height],
      colour: VERDICT_COLOURS[loop.verdict],
      outlined: index === chosen,
      describe: () => loopSummary(loop),
      choose: () => choose(index),
    });
    // Its name would land on the taller loop that stands in front of it.
    const isHidden = loop.parent !== null && parallelism(allLoops[loop.parent]) > 4 * parallelism(loop);
    if (index === chosen || (length > 4 && !isHidden))
      names[index === chosen ? "unshift" : "push"](
          { at: [x + length / 2, y + depth * 0.2, height + 2], text: `line ${loop.place.line}` });
  });
  /** @type {Point} */
  const size = [flow, levels * depth, boxes.reduce((most, box) => Math.max(most, box.size[2]), 8)];
  const { floor, labels } = structureAxes(size, levels);
  return { size, floor, boxes, lines: [], labels: [...names, ...labels] };
}
