// Shows the page that the address names, as in #loops/3.

/** @type {{name: string, title: string, exists: boolean, build: (path: number[]) => Child[]}[]} */
const PAGES = [
  { name: "findings", title: "Findings", exists: true, build: findingsPage },
  { name: "objects", title: "Objects", exists: data.report.objects.length > 0, build: objectsPage },
  {
    name: "functions",
    title: "Functions",
    exists: data.report.functions.length > 0,
    build: () => [passage(data.report.functions)]
  },
  { name: "loops", title: "Loops", exists: allLoops.length > 0, build: loopsPage },
  { name: "plan", title: "Plan", exists: data.plan.length > 0, build: planPage },
  { name: "source", title: "Source", exists: data.sources.length > 0, build: sourcePage },
  { name: "launches", title: "OpenCL launches", exists: data.launches.length > 0, build: launchesPage },
  {
    name: "balance",
    title: "Balance",
    exists: Boolean(document.getElementById("balance-part")),
    build: () => [fromTemplate("balance-part")]
  },
].filter((page) => page.exists);

const tabs = element("nav", {});
const content = element("main", {});

function showPage() {
  const [name, ...path] = (location.hash.slice(1) || (data.chosenLoop === null ? "" : "loops")).split("/");
  const shown = PAGES.find((page) => page.name === name) ?? PAGES[0];
  tabs.replaceChildren(...PAGES.map(
      (page) =>
          element("a", { href: `#${page.name}`, className: page === shown ? "chosen" : "" }, page.title)));
  content.replaceChildren(element("div", { className: shown.name }, ...shown.build(path.map(Number))));
}

document.title = `phtrace: ${data.report.command}`;
document.body.append(
    element("header", {}, element("h1", {}, "phtrace ", element("code", {}, data.report.command)), tabs),
    content);
window.onhashchange = showPage;
showPage();
