// Usage: node page.mjs SCENE FILE.html. Uses the page as a person would. SCREENSHOTS names a folder for
// pictures.
import assert from "node:assert/strict";
import {readFileSync} from "node:fs";

import {withPage} from "./browser.mjs";

const [scene, path] = process.argv.slice(2);

const picture = (page, id) => page.run((wanted) => document.getElementById(wanted).toDataURL(), id);

// The middles of the solid patches of one colour, as the page shows them.
function spotsOf(page, id, colour)
{
	return page.run((wanted, [ red, green, blue ]) => {
		const canvas = document.getElementById(wanted);
		canvas.scrollIntoView({ block : "center" });
		const { x, y } = canvas.getBoundingClientRect();
		const { data, width } =
			canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
		const is = (at) =>
			data[4 * at] === red && data[4 * at + 1] === green && data[4 * at + 2] === blue;
		const spots = [];
		for (let at = 0; at < data.length / 4; at++)
			if ([ 0, -2, 2, -width, width ].every((step) => is(at + step)))
				spots.push([ x + (at % width), y + Math.floor(at / width) ]);
		return spots;
	}, id, colour);
}

async function shoot(page, name)
{
	if (process.env.SCREENSHOTS)
		await page.screenshot(`${process.env.SCREENSHOTS}/${name}.png`);
}

const squeezed = (text) => text.replace(/\s+/g, " ").trim();
const shownText = async (page) => squeezed(await page.run(() => document.querySelector("main").innerText));
const listed = (page, selector) =>
	page.run((wanted) => Array.from(document.querySelectorAll(`.chooser ${wanted}`),
	                                (cell) => cell.textContent.trim()),
	         selector);

const search = (page, value) => page.run((words) => Object.assign(document.querySelector(".list input"), {
								  value : words
							  }).dispatchEvent(new Event("input")),
                                         value);

// The topmost that is written, which then stays described when the pointer has left it.
async function pickWritten(page)
{
	let spot;
	while (!spot)
		[spot] = await spotsOf(page, "dependences", [ 0xe0, 0x3a, 0x3a ]);
	const before = await picture(page, "dependences");
	await page.drag(spot, spot);
	const { x, y } =
		await page.run(() => document.getElementById("dependences").getBoundingClientRect().toJSON());
	await page.mouse("mouseMoved", [ x + 2, y + 2 ]);
	assert.notEqual(await picture(page, "dependences"), before);
	assert.ok((await spotsOf(page, "dependences", [ 0x11, 0x11, 0x11 ])).length > 0);
	return page.text("#dependences-readout");
}

async function visit(page, name)
{
	await page.click(`nav a[href="#${name}"]`);
	assert.equal(await page.run(() => document.querySelector("main > div").className), name);
	await shoot(page, name);
}

async function checkStructure(page)
{
	const [dependent] = await spotsOf(page, "structure", [ 0xd9, 0x57, 0x2b ]);
	await page.drag(dependent, dependent);
	assert.match(await page.text("#structure-readout"), /:11: dependent, .* depth 1, parallelism 1$/);
	assert.match(await page.text("#chosen-loop"), /:11 dependent$/);
	assert.match(await page.text(".listing .chosen"), /for \(int i = 1; i < N; i\+\+\)/);
}

async function checkDependences(page)
{
	const written = await spotsOf(page, "dependences", [ 0xe0, 0x3a, 0x3a ]);
	await page.drag(written[0], written[0]);
	assert.equal(await page.text("#dependences-readout"), "grid[5][5] is written in iteration i=5 j=5");
	assert.match(await page.text("#crossing"), /^4 bytes written before i=5 j=5 /);
	await page.run(() => Object.assign(document.getElementById("cut"), {
					   value : 6
				   }).dispatchEvent(new Event("input")));
	assert.match(await page.text("#crossing"), /^24 bytes written before i=2 j=0 /);
	await shoot(page, "dependences");

	const home = await picture(page, "dependences");
	const [x, y] = await page.middleOf("#dependences");
	await page.drag([ x, y ], [ x + 80, y + 20 ]);
	const turned = await picture(page, "dependences");
	assert.notEqual(turned, home);
	const before = (await spotsOf(page, "dependences", [ 0xe0, 0x3a, 0x3a ])).length;
	await page.mouse("mouseWheel", [ x, y ], { deltaX : 0, deltaY : 400 });
	while ((await picture(page, "dependences")) === turned)
		;
	assert.ok((await spotsOf(page, "dependences", [ 0xe0, 0x3a, 0x3a ])).length < before / 2);
	await page.send("Input.dispatchKeyEvent", { type : "keyDown", key : "0" });
	assert.equal(await picture(page, "dependences"), home);
}

const scenes = {
	async story(page) {
		const findings = await shownText(page);
		const [story] = readFileSync("brief.txt", "utf8").split(/\n\n(?=keys |object  )/);
		assert.match(story, /killed by SIGABRT.*\[frequent-search\]/s);
		// The text cuts what does not fit its width, and the page does not.
		const has = (whole, text) => text.split("\n").forEach(
			(line) => assert.ok(whole.includes(squeezed(line).replace(/\.\.\.\)?$/, "")), line));
		has(findings, story.slice(story.indexOf("\n")));
		await visit(page, "objects");
		const pages = {};
		for (const [at, name] of (await listed(page, "td:first-child")).entries()) {
			await page.click(`.chooser tbody tr:nth-child(${at + 1}) td:last-child`);
			pages[name] = await shownText(page);
			const paragraph = readFileSync("all.txt", "utf8")
		                                  .split("\n\n")
		                                  .find((each) => each.startsWith(`${name}  `));
			has(pages[name], paragraph.split("\n")
		                                 .filter((line) => !/[|│┤└]|\+-/.test(line))
		                                 .join("\n"));
		}
		assert.match(pages.keys, /searches, 1 sort/);
		assert.doesNotMatch(pages.scattered.split("volatile int[4096]").pop(), /forward|backward/);
		await visit(page, "loops");
		await search(page, "story.c:23");
		await page.click(".chooser tbody td:last-child");
		assert.equal(await pickWritten(page), "cube[1][8][7] is written in iteration i=7");
	},
	async fortran(page) {
		await visit(page, "loops");
		assert.match(await pickWritten(page), /^a\(2,3,0\) is written/);
	},
	async many(page) {
		await visit(page, "loops");
		const { rows, cut } = await page.run(() => {
			const box = document.querySelector(".chooser");
			return {
				rows : box.clientHeight / box.querySelector("tbody tr").clientHeight,
				cut : box.scrollWidth > box.clientWidth
			};
		});
		assert.ok(rows > 15 && !cut, `${rows} rows`);
		assert.equal(new Set(await listed(page, "td:first-child")).size, 100);
		await page.click(".chooser th:last-child button");
		assert.deepEqual((await listed(page, "td:last-child")).slice(0, 3), [ "225", "225", "216" ]);
		await search(page, "right force_2 dependent");
		await page.click(".list label");
		assert.deepEqual(await listed(page, ".group"),
	                         [ 2, 20, 21, 22, 23, 24,
		                   25 ].map((number) => `Calculate_the_right_hourglass_force_${number}`));
		await page.click(".chooser tbody td:last-child");
		await visit(page, "objects");
		await visit(page, "loops");
		assert.equal(await page.text("#chosen-loop"), "right/util.c:7 dependent");
		assert.equal((await listed(page, ".group")).length, 7);
		await page.click(".carried td a");
		assert.equal(await page.text(".listing .chosen .code"), "right_2[i] += right_2[i - 1]; }");
	},
	async loops(page) {
		assert.match(await page.text("h1"), /<b id="injected">$/);
		assert.match(await page.text("main"), /#pragma omp parallel for reduction\(\+:sum\)/);
		await visit(page, "objects");
		assert.match(await page.text("#history"), /series, int\[20000\].*linear-read-backward/s);
		await page.click(".chooser tbody tr:nth-child(2) td:last-child");
		assert.match(await page.text("#history"), /grid, int\[6\]\[6\]/);
		await visit(page, "source");
		assert.match(await page.text(".listing tr"), /<\/script><img id="injected"/);
		const opened = await page.text(".listing .chosen .number");
		await visit(page, "loops");
		assert.match(await page.text("#chosen-loop"), new RegExp(`:${opened} `));
		assert.match(await page.text("#view"),
	                     /^All 20,000 .* to a layerThe first 64 .* one by one$/);
		await checkStructure(page);
		await checkDependences(page);
		assert.equal(await page.run(() => document.querySelector("#injected, img")), null);
	},
	async plan(page) {
		await visit(page, "plan");
		assert.match(await page.text("main"),
	                     /^Plan for 2 cores.*rule 5.*rule 3.*As written.*Rewritten.*A model's figures/s);
		assert.doesNotMatch(await page.text("main"), /`/);
		const cores = () => [...document.querySelectorAll(".network svg")].map(
			(svg) => svg.querySelectorAll("circle").length);
		assert.deepEqual(await page.run(cores), [ 8, 8 ]);
		assert.match(await page.text(".network svg:last-of-type"), /filtermap\s+lines 33, 35, 38/);
		assert.equal(await page.run(() => document.querySelector("#injected, img")), null);
		await page.click(".plan .text a");
		assert.match(await page.text("main"), /:41 parallel.*map in chunks of/s);
	},
	async launches(page) {
		assert.doesNotMatch(await shownText(page), /no hints/i);
		assert.match(await shownText(page), /copy: global 16, local 4/);
		await visit(page, "launches");
		assert.match(await page.text(".launch"), /copy: global 16, local 4/);
	},
	async balance(page) {
		await visit(page, "balance");
		assert.match(await page.text("#balance svg"), /factor/);
	},
};

await withPage(path, async (page) => {
	await scenes[scene](page);
	assert.deepEqual(page.errors, []);
	assert.equal(page.requests.length, 1);
});
