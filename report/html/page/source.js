// The source view: each line with the loops that begin on it, the objects that it touches, and its hints.

/** @param {Place} place @returns {number} the index of its source, or -1 */
function sourceOf(place) {
  return data.sources.findIndex((source) => source.file === place.file);
}

/** @param {Place} place @returns {Node | string} */
function placeLink(place) {
  const index = sourceOf(place);
  return index < 0 ? place.text : link(`source/${index}/${place.line}`, place.text);
}

/** @type {Map<string, number>} by the long name and by the short one */
const sourceIndices =
    new Map(data.sources.flatMap((source, index) => [[source.shortName, index], [source.file, index]]));
const sourceNames = [...sourceIndices.keys()].map((name) => name.replace(/[^\w]/g, "\\$&"));
const PLACE_PATTERN = new RegExp(`(?<![\\w./-])(${sourceNames.join("|") || "(?!)"}):(\\d+)`);

/** @param {string} text @returns {Child[]} where a place leads to the loop there, or else to the source */
function withLinks(text) {
  const parts = text.split(PLACE_PATTERN);
  return parts.map((part, at) => {
    if (at % 3 !== 1) return at % 3 === 0 && part;
    const [index, line] = [sourceIndices.get(part) ?? 0, Number(parts[at + 1])];
    const loop =
        allLoops.findIndex(({ place }) => place.line === line && place.file === data.sources[index].file);
    const isElsewhere = loop >= 0 && !location.hash.startsWith("#loops");
    return link(isElsewhere ? `loops/${loop}` : `source/${index}/${line}`, `${part}:${line}`);
  });
}

/** @param {Source} source @returns {Map<number | null, HTMLElement[]>} */
function annotations(source) {
  /** @type {Map<number | null, HTMLElement[]>} */
  const byLine = new Map();
  /** @param {number | null} line @param {HTMLElement} made */
  const add = (line, made) => byLine.set(line, [...(byLine.get(line) ?? []), made]);
  allLoops.forEach((loop, index) => {
    if (loop.place.file === source.file)
      add(loop.place.line, link(`loops/${index}`, verdictBadge(loop), ` ${loop.time.text}`));
  });
  data.report.objects.forEach((object, index) => {
    for (const hint of object.hints)
      if (hint.place.file === source.file)
        add(hint.place.line, link(`objects/${index}`, element("b", { className: "warning" }, hint.kind)));
  });
  for (const [line, index] of source.uses) {
    const object = data.report.objects[index];
    if (object) add(line, link(`objects/${index}`, object.name));
  }
  return byLine;
}

/**
 * Marks the lines from `first` to `last`, and shows `context` more on each side.
 * @param {Source} source @param {number} first @param {number} last @param {number} context
 * @returns {HTMLElement}
 */
function listing(source, first, last, context) {
  const notes = annotations(source);
  const body = element("tbody", {});
  let previous = 0;
  for (const [line, text] of source.lines) {
    if (line < first - context || line > last + context) continue;
    const row = element(
        "tr",
        {},
        element("td", { className: "number" }, String(line)),
        element("td", { className: "code" }, text),
        element("td", { className: "notes" }, ...(notes.get(line) ?? [])),
    );
    row.classList.toggle("chosen", line >= first && line <= last);
    row.classList.toggle("after-gap", previous > 0 && line > previous + 1);
    body.append(row);
    previous = line;
  }
  const box = element("div", { className: "listing" }, element("table", {}, body));
  reveal(box, body.querySelector(".chosen"));
  return box;
}

/** @param {number[]} path @returns {Child[]} */
function sourcePage(path) {
  const place = allLoops[chosenLoop]?.place;
  const [chosen = 0, line = 0] =
      !path.length && place && sourceOf(place) >= 0 ? [sourceOf(place), place.line] : path;
  const source = data.sources[chosen] ?? data.sources[0];
  const files = element(
      "select", { ariaLabel: "File" },
      ...data.sources.map((each) => element("option", { selected: each === source }, each.shortName)));
  files.onchange = () => (location.hash = `source/${files.selectedIndex}`);
  return [
    element("p", {}, files),
    !source.checked &&
        note("This is the file as it was at the export; the trace cannot tell whether it had changed."),
    listing(source, line, line, Infinity),
  ];
}
