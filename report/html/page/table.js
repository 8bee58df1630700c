// Tables, and the lists that can be searched and sorted, from which one row is chosen.

/**
 * A list is sorted by a column's `key`; numbers fall at first, and words rise.
 * @template Row
 * @typedef {{title: string, cell: (row: Row) => Child, key?: (row: Row) => string | number,
 *   numeric?: boolean}} Column
 */

/** @template Row @param {string} title @param {(row: Row) => string | null} words @returns {Column<Row>} */
function wordsColumn(title, words) {
  return { title, cell: words, key: (row) => words(row) ?? "" };
}

/** @template Row @param {string} title @param {(row: Row) => Figure} figure @returns {Column<Row>} */
function figureColumn(title, figure) {
  return { title, cell: (row) => figure(row).text, key: (row) => figure(row).value, numeric: true };
}

/** @param {string | number} a @param {string | number} b @returns {number} */
function compareKeys(a, b) {
  return typeof a === "number" && typeof b === "number" ?
      b - a :
      String(a).localeCompare(String(b), "en", { numeric: true });
}

/** @template Row @param {Column<Row>[]} columns @param {Row[]} rows @returns {Column<Row>[]} */
function withoutEmpty(columns, rows) {
  return columns.filter((column) => rows.some((row) => column.cell(row)));
}

/** @template Row @param {Column<Row>[]} columns @param {Row} row @returns {HTMLTableRowElement} */
function tableRow(columns, row) {
  return element("tr", {},
                 ...columns.map((column) => element("td", { className: column.numeric ? "number" : "" },
                                                    column.cell(row))));
}

/** @template Row @param {Column<Row>[]} columns @param {Row[]} rows @returns {HTMLTableElement} */
function table(columns, rows) {
  const shown = withoutEmpty(columns, rows);
  const heads =
      shown.map((column) => element("th", { className: column.numeric ? "number" : "" }, column.title));
  const body = element("tbody", {});
  for (const row of rows) body.append(tableRow(shown, row));
  return element("table", {}, element("thead", {}, element("tr", {}, ...heads)), body);
}

/**
 * It outlives the page, so that choosing a row keeps the search and the order.
 * @template {{function: string | null}} Row
 */
class Chooser {
  /**
   * @param {string} page @param {Column<Row>[]} columns @param {Row[]} rows
   * @param {number[]} order of the rows, until a column is chosen
   */
  constructor(page, columns, rows, order) {
    this.page = page;
    this.columns = withoutEmpty(columns, rows);
    this.order = order;
    this.rows = rows.map((row, index) => {
      const node = tableRow(this.columns, row);
      node.onclick = (event) => {
        if (!(event.target instanceof HTMLAnchorElement)) location.hash = `${page}/${index}`;
      };
      return { row, node, text: Array.from(node.cells, (cell) => cell.textContent).join(" ").toLowerCase() };
    });
    /** @type {Column<Row> | undefined} */
    this.sorting = undefined;
    this.direction = 1;
    this.isGrouped = false;
    this.scroll = 0;
    this.search = element(
        "input", { type: "search", placeholder: "Search", ariaLabel: "Search", oninput: () => this.fill() });
    this.count = element("span", { className: "note" });
    this.box = element("div", { className: "chooser", onscroll: () => (this.scroll = this.box.scrollTop) });
    const grouping = checkbox("Group by function", false, (on) => {
      this.isGrouped = on;
      this.fill();
    });
    this.node = element("div", { className: "list" },
                        element("p", { className: "controls" }, this.search, grouping, this.count), this.box);
    this.fill();
  }

  /**
   * A second click reverses the order, and a third restores the first.
   * @param {Column<Row>} column
   */
  sortBy(column) {
    const isAgain = this.sorting === column;
    this.sorting = isAgain && this.direction < 0 ? undefined : column;
    this.direction = isAgain ? -this.direction : 1;
    this.fill();
  }

  /** @param {Column<Row>} column @returns {HTMLElement} */
  head(column) {
    const falls = Boolean(column.numeric) === this.direction > 0;
    const ariaSort = this.sorting !== column ? "none" : falls ? "descending" : "ascending";
    return element("th", { className: column.numeric ? "number" : "", ariaSort },
                   element("button", { onclick: () => this.sortBy(column) }, column.title));
  }

  fill() {
    const words = this.search.value.toLowerCase().split(" ");
    const shown = this.order.map((index) => this.rows[index])
                      .filter(({ text }) => words.every((word) => text.includes(word)));
    const key = this.sorting?.key;
    if (key) shown.sort((a, b) => this.direction * compareKeys(key(a.row), key(b.row)));
    /** @type {Map<string, HTMLElement>} */
    const bodies = new Map();
    for (const { row, node } of shown) {
      const title = this.isGrouped ? row.function ?? "(no function)" : "";
      const body = bodies.get(title) ??
          element("tbody", {},
                  title &&
                      element("tr", { className: "group" },
                              element("th", { colSpan: this.columns.length }, title)));
      bodies.set(title, body);
      body.append(node);
    }
    const heads = element("thead", {}, element("tr", {}, ...this.columns.map((column) => this.head(column))));
    const isTree = !key && !this.isGrouped && shown.length === this.rows.length;
    this.box.replaceChildren(
        element("table", { className: isTree ? "tree" : "" }, heads, ...bodies.values()));
    this.count.textContent = `${exact(shown.length)} of ${exact(this.rows.length)}`;
  }

  /** @param {number} chosen @returns {HTMLElement} */
  show(chosen) {
    const { scroll } = this;
    this.rows.forEach(({ node }, index) => node.classList.toggle("chosen", index === chosen));
    requestAnimationFrame(() => (this.box.scrollTop = scroll));
    reveal(this.box, this.rows[chosen].node);
    return this.node;
  }
}
