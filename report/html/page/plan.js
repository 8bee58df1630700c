// The page of the plan.

/** @param {string} text @returns {Child[]} with what stands between backticks as code */
function withCode(text) {
  return text.split(/`([^`]*)`/)
      .flatMap((part, at) => (at % 2 ? [element("code", {}, part)] : withLinks(part)));
}

/** @param {PlanLine} line @param {number} index @returns {Child} */
function planLine(line, index) {
  if (line.kind === "network")
    return element("div", { className: "network" }, fromTemplate(`network-${index}`));
  const made =
      element(line.kind === "heading" ? "h2" : "div", { className: line.kind }, ...withCode(line.text));
  made.style.marginLeft = `${line.indent}ch`;
  return made;
}

/** @returns {Child[]} */
function planPage() {
  return data.plan.map(planLine);
}
