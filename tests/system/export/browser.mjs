// Drives headless Chromium over its DevTools pipe, with nothing but Node.js.
import {spawn} from "node:child_process";
import {once} from "node:events";
import {mkdtempSync, rmSync, writeFileSync} from "node:fs";
import {tmpdir} from "node:os";
import {join} from "node:path";
import {pathToFileURL} from "node:url";

const FLAGS = [
	"--headless",
	"--disable-gpu",
	"--disable-quic",
	"--no-first-run",
	"--disable-background-networking",
	"--disable-component-update",
	"--disable-sync",
	"--disable-dev-shm-usage",
	"--remote-debugging-pipe",
	"--host-resolver-rules=MAP * ~NOTFOUND",
	...(process.getuid() === 0 ? [ "--no-sandbox" ] : []),
];

class Page
{
	requests = [];
	errors = [];
	#waiting = new Map();
	#last = 0;
	#session;
	#loaded;

	constructor(browser)
	{
		let pending = "";
		this.browser = browser;
		browser.stdio[4].setEncoding("utf8").on("data", (chunk) => {
			const messages = (pending + chunk).split("\0");
			pending = messages.pop();
			for (const message of messages)
				this.#receive(JSON.parse(message));
		});
	}

	#receive({ id, result, error, method, params })
	{
		if (id)
			this.#waiting.get(id)(error ? Promise.reject(new Error(error.message)) : result);
		if (method === "Page.loadEventFired")
			this.#loaded?.();
		if (method === "Network.requestWillBeSent")
			this.requests.push(params.request.url);
		if (method === "Runtime.exceptionThrown")
			this.errors.push(params.exceptionDetails.exception?.description);
		if (method === "Log.entryAdded" && params.entry.level === "error")
			this.errors.push(params.entry.text);
	}

	send(method, params = {})
	{
		this.browser.stdio[3].write(`${
			JSON.stringify({ id : ++this.#last, method, params, sessionId : this.#session })}\0`);
		return new Promise((resolve) => this.#waiting.set(this.#last, resolve));
	}

	async open(path)
	{
		const { targetId } = await this.send("Target.createTarget", { url : "about:blank" });
		this.#session =
			(await this.send("Target.attachToTarget", { targetId, flatten : true })).sessionId;
		for (const domain of ["Page", "Network", "Runtime", "Log"])
			await this.send(`${domain}.enable`);
		await this.send("Emulation.setDeviceMetricsOverride",
		                { width : 1400, height : 950, deviceScaleFactor : 1, mobile : false });
		const loaded = new Promise((resolve) => (this.#loaded = resolve));
		await this.send("Page.navigate", { url : pathToFileURL(path).href });
		await loaded;
	}

	// Calls the function in the page, once that has drawn what was due.
	async run(action, ...values)
	{
		const frame =
			"new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))";
		const expression = `${frame}.then(() => (${action})(...${JSON.stringify(values)}))`;
		const reply = await this.send("Runtime.evaluate",
		                              { expression, awaitPromise : true, returnByValue : true });
		if (reply.exceptionDetails)
			throw new Error(reply.exceptionDetails.exception.description);
		return reply.result.value;
	}

	text(selector)
	{
		return this.run((wanted) => document.querySelector(wanted).textContent, selector);
	}

	mouse(type, [ x, y ], more = {})
	{
		return this.send("Input.dispatchMouseEvent", { type, x, y, ...more });
	}

	async drag(from, to)
	{
		await this.mouse("mousePressed", from, { button : "left", clickCount : 1 });
		await this.mouse("mouseMoved", to, { button : "left" });
		await this.mouse("mouseReleased", to, { button : "left", clickCount : 1 });
	}

	middleOf(selector)
	{
		return this.run((wanted) => {
			document.querySelector(wanted).scrollIntoView({ block : "nearest" });
			const { x, y, width, height } =
				document.querySelector(wanted).getBoundingClientRect();
			return [ x + width / 2, y + height / 2 ];
		}, selector);
	}

	async click(selector)
	{
		const middle = await this.middleOf(selector);
		await this.drag(middle, middle);
	}

	async screenshot(path)
	{
		await this.run(() => 0);
		writeFileSync(path, (await this.send("Page.captureScreenshot")).data, "base64");
	}
}

export async function withPage(path, use)
{
	const profile = mkdtempSync(join(tmpdir(), "chromium-"));
	const stdio = [ "ignore", "ignore", "ignore", "pipe", "pipe" ];
	const browser = spawn(process.env.CHROMIUM ?? "chromium", [...FLAGS, `--user-data-dir=${profile}` ],
		              { stdio });
	const ended = once(browser, "exit");
	try {
		const page = new Page(browser);
		await page.open(path);
		await use(page);
	} finally {
		browser.stdio[3].end(); // it exits when its pipe closes
		await ended;
		rmSync(profile, { recursive : true, force : true, maxRetries : 5 });
	}
}
