// Quoth's widget. Whatever comes from a post or a reader enters the page as a text node, never as markup.
(() => {
  "use strict";
  const settings = QUOTH_SETTINGS;
  const script = document.currentScript;
  const options = script.dataset;
  const title = options.title || settings.title;

  function make(tag, attributes = {}, ...children) {
    const node = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) {
      if (typeof value === "function") node.addEventListener(name, value);
      else node.setAttribute(name, value);
    }
    node.append(...children);
    return node;
  }

  const button = (attributes, text) => make("button", { type: "button", ...attributes }, text);

  function link(source) {
    const name = source.title || source.post;
    try {
      const url = new URL(source.url, (options.site ?? location.origin) || undefined);
      if (source.url && /^https?:$/.test(url.protocol)) {
        return make("a", { href: url.href, rel: "noopener", dir: "auto" }, name);
      }
    } catch {
      // A path with no site to resolve it against is shown without a link.
    }
    return make("span", { dir: "auto" }, name);
  }

  const withInlineCode = (text) =>
    text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? make("code", {}, part) : part));

  const codeBlock = (text) => make("pre", { tabindex: "0", dir: "ltr" }, make("code", {}, text));

  function post(path, body, signal) {
    return fetch(new URL(path, script.src), {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
      credentials: "omit",
      signal,
    });
  }

  async function* readEvents(response) {
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let unread = "";
    for (let chunk; !(chunk = await reader.read()).done; ) {
      const frames = (unread + chunk.value).split("\n\n");
      unread = frames.pop();
      for (const frame of frames) {
        const parts = /^event: (\w+)\ndata: (.*)$/.exec(frame);
        if (parts) yield [parts[1], JSON.parse(parts[2])];
      }
    }
  }

  async function explain(response) {
    const wait = Number(response.headers.get("Retry-After"));
    const retry = wait ? ` Try again in ${wait} second${wait === 1 ? "" : "s"}.` : "";
    const error = (await response.json().catch(() => null))?.error;
    if (response.status === 429) return `You are asking too quickly.${retry}`;
    if (response.status === 401) return "This assistant is private.";
    if (error?.code === "busy") return error.message + retry;
    return error?.message ?? "The assistant is unavailable.";
  }

  // One question, and everything shown in reply to it.
  class Exchange {
    constructor(question, speak, retry) {
      Object.assign(this, { speak, retry, cited: new Map(), paragraph: null });
      this.answer = make("div", { class: "answer" });
      this.source = make("div", { class: "source", role: "group", "aria-label": "Quotation" });
      this.more = make("div", { class: "more" });
      this.state = make("p");
      const heading = make("h3", { dir: "auto" }, question);
      this.node = make("article", {}, heading, this.answer, this.source, this.more, this.state);
      this.wait("Searching…");
    }

    wait(text) {
      this.state.className = "state waiting";
      this.state.textContent = text;
      this.speak(text);
    }

    onSources({ passages }) {
      const titles = [...new Set(passages.map((passage) => passage.title || passage.post))];
      if (titles.length) this.wait(`Reading “${titles[0]}”${titles.length > 1 ? " and more" : ""}…`);
    }

    onSentence({ text, kind, citations }) {
      const marks = citations.map((citation) => this.mark(citation, kind));
      if (kind === "code") {
        this.answer.append(codeBlock(text), make("p", {}, ...marks));
        this.paragraph = null;
      } else {
        this.paragraph ??= this.answer.appendChild(make("p", { dir: "auto" }));
        this.paragraph.append(...withInlineCode(text), ...marks, " ");
      }
      this.state.textContent = "Checking…";
      this.speak(text);
    }

    onAnswer(row) {
      this.state.replaceChildren();
      if (!row.sentences.length) {
        this.cited.clear();
        this.answer.replaceChildren(make("p", { dir: "auto" }, row.answer));
        this.speak(row.answer);
      }
      const cited = [...this.cited.values()].map((source, at) => make("li", {}, `${at + 1}. `, link(source)));
      const nearest = row.nearest.map((near) => make("li", {}, link(near)));
      if (cited.length) this.more.append(make("ul", { "aria-label": "Sources" }, ...cited));
      else if (nearest.length) this.more.append("The nearest posts:", make("ul", {}, ...nearest));
      if (row.status.endsWith("_citation")) this.more.append(make("p", {}, "No source backs this answer."));
      if (row.truncated) this.more.append(make("p", {}, "This answer was cut short."));
      if (row.ticket) this.node.append(this.thumbs(row.ticket));
    }

    fail(message, mayRetry = true) {
      this.state.className = "failed";
      this.state.replaceChildren(message);
      if (mayRetry) this.state.append(button({ class: "small", click: this.retry }, "Try again"));
      this.speak(message);
    }

    mark(citation, kind) {
      this.cited.set(citation.n, citation);
      const n = [...this.cited.keys()].indexOf(citation.n) + 1; // Readers see only the cited passages.
      const label = `Source ${n}: ${citation.title || citation.post}`;
      const click = () => this.toggle(mark, citation, kind);
      const mark = button({ class: "cite", "aria-label": label, "aria-expanded": "false", click }, n);
      return mark;
    }

    toggle(mark, citation, kind) {
      const opening = mark.getAttribute("aria-expanded") === "false";
      for (const other of this.answer.querySelectorAll(".cite")) {
        other.setAttribute("aria-expanded", opening && other === mark);
      }
      if (!opening) return this.source.replaceChildren();
      const quote = kind === "code"
        ? codeBlock(citation.quote)
        : make("blockquote", { dir: "auto" }, ...withInlineCode(citation.quote));
      const date = citation.date ? ` · ${citation.date}` : "";
      this.source.replaceChildren(quote, make("p", {}, link(citation), date));
      this.source.scrollIntoView({ block: "nearest" });
      this.speak(citation.quote);
    }

    thumbs(ticket) {
      const prompt = make("span", {}, "Did this help?");
      const thumb = (text, helpful) => {
        const click = async () => {
          const response = await post("api/feedback", { ticket, helpful }).catch(() => null);
          for (const other of both) other.setAttribute("aria-pressed", !!response?.ok && other === self);
          this.speak((prompt.textContent = response?.ok ? "Thank you." : "That was not saved."));
        };
        const self = button({ class: "small", "aria-pressed": "false", click }, text);
        return self;
      };
      const both = [thumb("Yes", true), thumb("No", false)];
      return make("div", { class: "thumbs", role: "group", "aria-label": "Did this help?" }, prompt, ...both);
    }
  }

  function conversation() {
    const log = make("div", { class: "log" });
    const spoken = make("div", { class: "spoken", role: "status", "aria-atomic": "false" });
    const speak = (text) => spoken.append(make("p", {}, text));
    const input = make("input", {
      "aria-label": "Your question",
      placeholder: options.placeholder || "Ask a question",
      maxlength: settings.maxChars,
      autocomplete: "off",
      enterkeyhint: "send",
      dir: "auto",
    });
    let asking = null;

    async function ask(question) {
      asking?.abort(); // Frees the server from an answer that nobody wants now.
      const request = (asking = new AbortController());
      const timer = setTimeout(() => request.abort("timeout"), (settings.timeout + 10) * 1000);
      spoken.replaceChildren();
      const exchange = new Exchange(question, speak, () => {
        exchange.node.remove();
        input.focus();
        ask(question);
      });
      const follow = () => (log.scrollTop = exchange.node.offsetTop);
      log.append(exchange.node);
      follow();
      form.scrollIntoView({ block: "nearest" });
      try {
        const response = await post("api/ask", { question, stream: true }, request.signal);
        if (!response.ok) {
          return exchange.fail(await explain(response), response.status === 429 || response.status >= 500);
        }
        for await (const [name, data] of readEvents(response)) {
          if (name === "sources") exchange.onSources(data);
          if (name === "sentence") exchange.onSentence(data);
          if (name === "answer") return exchange.onAnswer(data);
          if (name === "error") return exchange.fail(data.error.message);
          follow();
        }
        exchange.fail("The answer broke off.");
      } catch (error) {
        if (request !== asking) return exchange.fail("Stopped.");
        console.warn(`Quoth: is the server up, with ${location.origin} in serve.allowed_origins?`, error);
        exchange.fail("The assistant could not be reached.");
      } finally {
        clearTimeout(timer);
        if (request === asking) follow();
      }
    }

    function submit(event) {
      event.preventDefault();
      if (input.value.trim()) ask(input.value.trim());
      input.value = "";
    }

    const form = make("form", { submit }, input, make("button", { class: "send" }, "Ask"));
    const kept = settings.logDays ? ` Questions are kept for ${settings.logDays} days, without your address.` : "";
    const note = make("p", { class: "note" }, `Automatic answers from this site’s posts. Check the sources.${kept}`);
    return { input, parts: [log, form, note, spoken] };
  }

  function inDialog({ input, parts }) {
    const close = button({ class: "close", "aria-label": "Close", click: () => dialog.close() }, "×");
    const header = make("header", {}, make("h2", {}, title), close);
    const dialog = make("dialog", { class: "panel", "aria-label": title }, header, ...parts);
    // The backdrop counts as the dialog itself. A link may lead to a section of the page behind it.
    dialog.addEventListener("mousedown", (event) => event.target === dialog && dialog.close());
    dialog.addEventListener("click", (event) => event.target.closest("a") && dialog.close());
    const click = () => {
      dialog.showModal();
      input.focus();
    };
    return [button({ class: "launch", "aria-haspopup": "dialog", click }, title), dialog];
  }

  function mount() {
    const target = options.target && document.querySelector(options.target);
    const talk = conversation();
    const parts = target ? [make("section", { class: "panel", "aria-label": title }, ...talk.parts)] : inDialog(talk);
    const root = make("div", { class: "root", lang: "en" }, ...parts);
    // Many sites bind keys such as "/", and would take them from the reader who is typing here.
    for (const name of ["keydown", "keypress", "keyup"]) root.addEventListener(name, (event) => event.stopPropagation());

    const prefersDark = matchMedia("(prefers-color-scheme: dark)");
    const paint = () => root.classList.toggle("dark", options.theme ? options.theme === "dark" : prefersDark.matches);
    prefersDark.addEventListener("change", paint);
    new MutationObserver(paint).observe(script, { attributeFilter: ["data-theme"] });
    paint();

    // A shadow root keeps the site's styles out and ours in. A constructed sheet passes a strict CSP.
    const host = make("quoth-widget");
    const shadow = host.attachShadow({ mode: "open" });
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(settings.css);
    shadow.adoptedStyleSheets = [sheet];
    shadow.append(root);
    (target || document.body).append(host);
  }

  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", mount);
  else mount();
})();
