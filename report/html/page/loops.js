// The page of the loops.

/** @param {Loop} loop @returns {HTMLElement} */
function verdictBadge(loop) {
  return swatch(loop.verdict, VERDICT_COLOURS[loop.verdict]);
}

/** @type {Map<Loop, number>} */
const loopIndices = new Map(allLoops.map((loop, index) => [loop, index]));

/** @param {Loop} loop @returns {HTMLElement} */
function loopLink(loop) {
  return link(`loops/${loopIndices.get(loop)}`, loop.place.text || "?");
}

/** @type {Column<Loop>[]} */
const LOOP_COLUMNS = [
  {
    title: "Loop",
    cell: (loop) =>
        element("span", { className: "branch" }, element("i", {}, "  ".repeat(loop.depth)), loopLink(loop)),
    key: (loop) => loop.place.text
  },
  wordsColumn("Function", (loop) => loop.function),
  { title: "Verdict", cell: verdictBadge, key: (loop) => loop.verdict },
  wordsColumn("Skeleton", (loop) => loop.skeleton),
  figureColumn("Time", (loop) => loop.time),
  figureColumn("Iterations", (loop) => loop.iterations),
];

/** @type {Column<Dependence>[]} */
const DEPENDENCE_COLUMNS = [
  { title: "Carries", cell: (dependence) => dependence.kind },
  { title: "On", cell: (dependence) => dependence.object ?? "?" },
  { title: "Through", cell: (dependence) => dependence.through },
  { title: "From", cell: (dependence) => placeLink(dependence.source) },
  { title: "To", cell: (dependence) => placeLink(dependence.sink) },
  { title: "Distance", cell: (dependence) => dependence.distance, numeric: true },
];

/** @param {Loop} loop @returns {Child} */
function loopSource({ place, lastLine }) {
  const source = data.sources[sourceOf(place)];
  return source && place.line ? listing(source, place.line, lastLine, 2) :
                                note("Its source was not found, or has changed.");
}

/** @returns {number} the costliest that has a pragma and a tenth of the time, or else the costliest */
function mainLoop() {
  const byCost = [...allLoops].sort((a, b) => b.time.value - a.time.value);
  return loopIndices.get(byCost.find((loop) => loop.pragma && loop.time.value >= 0.1) ?? byCost[0]) ?? 0;
}

// These outlive the page, so that the choice, the camera and the list stay as they are.
let chosenLoop = data.chosenLoop !== null && allLoops[data.chosenLoop] ? data.chosenLoop : mainLoop();
/** @type {Scene | undefined} */
let structureScene;
/** @type {Chooser<Loop> | undefined} */
let loopChooser;
/** @type {{loop: number, nodes: Child[]} | undefined} */
let shownDependences;

/** @param {number[]} path @returns {Child[]} */
function loopsPage([asked = chosenLoop]) {
  chosenLoop = allLoops[asked] ? asked : chosenLoop;
  const loop = allLoops[chosenLoop];
  structureScene = structureScene ?? new Scene("structure", { yaw: -0.35, pitch: 0.55, zoom: 1, x: 0, y: 0 });
  structureScene.show(structureModel(chosenLoop, (index) => (location.hash = `loops/${index}`)));
  loopChooser = loopChooser ?? new Chooser("loops", LOOP_COLUMNS, allLoops, programOrder());
  if (shownDependences?.loop !== chosenLoop)
    shownDependences = { loop: chosenLoop, nodes: dependenceView(data.nests[chosenLoop]) };
  return halves([loopChooser.show(chosenLoop), leftOut(allLoops.length, data.report.allLoops, "loop")], [
    element("h2", { id: "chosen-loop" }, placeLink(loop.place), " ", verdictBadge(loop)),
    passage(loop.words),
    loop.dependences.length > 0 &&
        element("div", { className: "carried" }, table(DEPENDENCE_COLUMNS, loop.dependences)),
    loopSource(loop),
    element("h2", {}, "Program structure"),
    structureScene.node,
    element("h2", {}, `Dependences in ${loop.place.text}`),
    ...shownDependences.nodes,
  ]);
}
