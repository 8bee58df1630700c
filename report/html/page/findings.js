// The pages of the findings, the functions, the objects and the launches.

const MOST_LISTED = 10;

/** @param {number} shown @param {number} all @param {string} noun @returns {Child} */
function leftOut(shown, all, noun) {
  return shown < all &&
      note(`${counted(all - shown, noun)} did not fit in this page; phtrace report -all lists all.`);
}

/** @param {Passage} lines @returns {HTMLElement} the text report's lines, with their places as links */
function passage(lines) {
  const made = element("div", { className: "passage" });
  for (const pieces of lines) {
    const line = element(
        "div", {}, ...pieces.map(([className, text]) => element("span", { className }, ...withLinks(text))));
    // A line that is too long goes on under its own beginning.
    const indent = (line.textContent?.search(/\S|$/) ?? 0) + 2;
    Object.assign(line.style, { paddingLeft: `${indent}ch`, textIndent: `-${indent}ch` });
    made.append(line);
  }
  return made;
}

/** @type {Column<TracedObject>[]} */
const OBJECT_COLUMNS = [
  {
    title: "Object",
    cell: (object) => link(`objects/${data.report.objects.indexOf(object)}`, object.name),
    key: (object) => object.name
  },
  wordsColumn("Type", (object) => object.type),
  wordsColumn("Function", (object) => object.function),
  { title: "Place", cell: (object) => placeLink(object.place), key: (object) => object.place.text },
  figureColumn("Reads", (object) => object.reads),
  figureColumn("Writes", (object) => object.writes),
  wordsColumn("Mostly", (object) => object.mostly),
];

/** @returns {Child[]} */
function findingsPage() {
  const { story, minorHints, objects, allObjects } = data.report;
  return [
    passage(story),
    minorHints.length > 0 &&
        element("details", {}, element("summary", {}, "The other hints"), passage(minorHints)),
    objects.length > 0 && element("h2", {}, "Busiest objects"),
    objects.length > 0 && table(OBJECT_COLUMNS, objects.slice(0, MOST_LISTED)),
    allObjects > MOST_LISTED &&
        element("p", {}, link("objects", counted(allObjects - MOST_LISTED, "more object"))),
  ];
}

/** @type {Chooser<TracedObject> | undefined} */
let objectChooser;

/** @param {number[]} path @returns {Child[]} */
function objectsPage([asked = 0]) {
  const { objects, allObjects } = data.report;
  const chosen = objects[asked] ? asked : 0;
  objectChooser = objectChooser ?? new Chooser("objects", OBJECT_COLUMNS, objects, [...objects.keys()]);
  const plot =
      fromTemplate(`plot-${chosen}`) ?? note("Its plot did not fit in this page; export again with -var.");
  return halves([objectChooser.show(chosen), leftOut(objects.length, allObjects, "object")],
                [passage(objects[chosen].words), element("div", { id: "history" }, plot)]);
}

/** @param {Child[]} list @param {Child[]} details @returns {Child[]} */
function halves(list, details) {
  return [element("div", { className: "halves" }, element("div", {}, ...list),
                  element("div", {}, ...details))];
}

/** @param {LaunchLine} line @returns {HTMLElement} */
function launchLine(line) {
  const made = element("div", { className: line.warns ? "warning" : "" }, line.text);
  made.style.marginLeft = `${line.indent}ch`;
  return made;
}

/** @returns {Child[]} */
function launchesPage() {
  return data.launches.map((lines) => element("div", { className: "card launch" }, ...lines.map(launchLine)));
}
