// The data that report/html/*.c writes into the page. Only the type checker reads this file.

/**
 * @typedef {{file: string | null, line: number, text: string}} Place
 * @typedef {{value: number, text: string}} Figure
 * @typedef {[string, string][][]} Passage lines of the text report, each a list of [ink, text]
 * @typedef {{name: string, type: string | null, function: string | null, place: Place, reads: Figure,
 *   writes: Figure, mostly: string, hints: {kind: string, place: Place}[], words: Passage}} TracedObject
 * @typedef {{kind: string, object: string | null, through: string, distance: string, source: Place,
 *   sink: Place}} Dependence
 * @typedef {{place: Place, lastLine: number, function: string | null, parent: number | null, depth: number,
 *   entries: number, iterations: Figure, time: Figure, verdict: string, skeleton: string | null,
 *   pragma: string | null, dependences: Dependence[], words: Passage}} Loop
 * @typedef {{command: string, story: Passage, minorHints: Passage, functions: Passage,
 *   objects: TracedObject[], loops: Loop[], allObjects: number, allLoops: number}} Findings
 */

/**
 * A source file: [number, text] for each line that was kept, and [line, object] for each use.
 * @typedef {{file: string, shortName: string, checked: boolean, lines: [number, string][],
 *   uses: [number, number][]}} Source
 */

/**
 * A dependence view. `marks` and `poles` have six numbers an item, each followed by a space: patch, column,
 * row, last layer (poles only), first layer and bits. A mark's bits are 1 for read and 2 for write; a pole's
 * 1 for lifetime and 2 for anti. A layer has the bytes that cross the cut below it.
 * @typedef {{low: number, high: number, bin: number}} Extent
 * @typedef {{name: string, dimensions: [number, number][], isFortran: boolean, columns: Extent,
 *   rows: Extent}} Patch each dimension is [lower bound, length], the one along the memory first
 * @typedef {{name: string, begins: number | null, written: number, inputs: number}} Layer
 * @typedef {{planes: number, planesInLayer: number, layers: Layer[], patches: (Patch | null)[],
 *   marks: string, poles: string}} NestView
 * @typedef {{recorded: string, planes: number, hiddenArrays: number, views: NestView[]}} Nest
 */

/**
 * @typedef {{text: string, indent: number, warns: boolean}} LaunchLine
 * @typedef {{kind: string, text: string, indent: number}} PlanLine
 * @typedef {{report: Findings, sources: Source[], nests: Record<string, Nest>, launches: LaunchLine[][],
 *   plan: PlanLine[], chosenLoop: number | null}} PageData
 */
