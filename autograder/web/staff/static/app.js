// Keys, saving and undo. The server draws every page; this script sends forms and swaps in what changed.
//
//   data-key="n Enter"    those keys press this link or button, or go to this field
//   data-region           with an id: replaced only when the server draws it differently
//   data-load="/url"      filled from that address once it is shown
//   data-opens="#id"      a button that opens that dialog, at its field data-first; data-closes shuts it
//   data-busy="Words…"    on a button: what to say while its form takes a while
//   data-remember         on <details id>: stays open or shut from page to page
//   data-filter="#id"     on a search box: hides that element's children that do not match
//   data-draft            on a text box: Enter sends its form, and so does leaving the page
//   data-page             a page of a student's work: a key presses the button of the one that is most in view
//   data-news             on #top: decisions that the page shows. One that is new when it is redrawn stops the keys

const $ = (selector, root = document) => root.querySelector(selector);
const $$ = (selector, root = document) => [...root.querySelectorAll(selector)];
const TYPING = "textarea, select, input:not([type=checkbox], [type=radio], [type=file], [type=hidden])";
const HEARTBEAT_MS = 8000;

// One step at a time, so that keys typed ahead of the server act in order, each on the page that it was meant for.
const steps = [];
async function enqueue(step) {
  if (steps.push(step) > 1) return;
  document.body.ariaBusy = "true";
  while (steps.length) {
    try {
      await steps[0]();
      steps.shift();
    } catch (error) {
      steps.length = 0;
      say(error.message, "bad");
    }
  }
  document.body.ariaBusy = "false";
}

const undoable = {
  all: () => JSON.parse(sessionStorage.undo ?? "[]"),
  keep: (actions) => (sessionStorage.undo = JSON.stringify(actions.slice(-100))),
};

function say(text, mood, offersUndo = false) {
  $("#notice").className = mood;
  $("#notice-text").textContent = text;
  $("#undo").hidden = !offersUndo || !undoable.all().length;
  const form = $("dialog[open] form");
  if (form && mood === "bad") {
    $(".note.bad", form)?.remove();
    form.append(Object.assign(document.createElement("p"), { className: "note bad", textContent: text }));
  }
}

// For a failure that a marker who is typing fast must not miss: no key acts until they have seen it.
function halt(text, title = "That was not saved") {
  $("#stopped-title").textContent = title;
  $("#stopped-text").textContent = text.replace(/^Not done. /, "");
  $("#stopped").showModal();
  return new Error(text);
}

async function ask(address, options) {
  try {
    return await fetch(address, options);
  } catch {
    throw new Error("The server does not answer. Is mlcourse serve still running?");
  }
}

function post(address, body) {
  body.set("csrfmiddlewaretoken", document.body.dataset.token);
  body.set("seen", $("#top").dataset.seen); // the last entry of the log that this page can have shown
  return ask(address, { method: "POST", body, headers: { Accept: "application/json" } });
}

async function decide(address, body) {
  const response = await post(address, body).catch((error) => Promise.reject(halt(error.message)));
  if (!response.headers.get("Content-Type")?.includes("json")) throw halt(await response.text());
  return [response.status, await response.json()];
}

// What is typed and not yet saved is kept for this tab, and put back whenever its form is drawn again.

const isDraft = (box) => box.value.trim() !== box.defaultValue.trim();
const FIELDS = "textarea[name], input[name]:not([type=hidden], [type=file], [type=checkbox], [type=radio]), select[name]";
const isUnsaved = (form) => $$("textarea[name], input[name]:not([type])", form).some(isDraft);

function postedForms() {
  const counts = new Map();
  return $$("#page form[method=post]").flatMap((form) => {
    const names = $$(FIELDS, form).map((field) => field.name);
    const place = `typed ${location.pathname} ${form.getAttribute("action")} ${names}`;
    counts.set(place, (counts.get(place) ?? 0) + 1);
    return names.length ? [[`${place} ${counts.get(place)}`, form]] : [];
  });
}

let places = new Map(); // each form of this page, and where what is typed in it is kept
function keepTyping() {
  for (const [form, place] of places) {
    const changed = $$(FIELDS, form).filter((field) => field.matches("select") || isDraft(field));
    if (isUnsaved(form)) sessionStorage[place] = JSON.stringify(changed.map((field) => [field.name, field.value]));
    else sessionStorage.removeItem(place);
  }
}

function restoreTyping() {
  const before = places;
  places = new Map(postedForms().map(([place, form]) => [form, place]));
  for (const [form, place] of places) {
    if (before.has(form) || !sessionStorage[place]) continue;
    for (const [name, value] of JSON.parse(sessionStorage[place])) form.elements[name].value = value;
    form.hidden = false;
    form.closest("details")?.setAttribute("open", "");
    form.elements[form.elements.length - 1].dispatchEvent(new Event("input", { bubbles: true }));
  }
}

// Showing pages

let served, shown;
const regions = (root) => new Map($$("[data-region]", root).map((region) => [region.id, region.outerHTML]));

// Returns what others have decided since the page was last drawn. `own` lists this marker's latest entries.
async function show(address, isReturn = false, own = "") {
  const response = await ask(address);
  const text = await response.text();
  const next = new DOMParser().parseFromString(text, "text/html");
  if (!$("#page", next)) throw new Error(text);
  const moved = response.url !== location.href.split("#")[0];
  const fresh = regions(next);
  const focused = document.activeElement.id;
  const isNew = ([id]) => id > Number($("#top").dataset.seen) && !own.split(" ").includes(String(id));
  const news = moved ? [] : JSON.parse($("#top", next).dataset.news).filter(isNew);
  const pagesChanged = !moved && fresh.get("pages") !== served.get("pages");
  keepTyping();
  if (moved || isReturn || !fresh.size || [...fresh.keys()].join() !== [...served.keys()].join()) {
    $("#page").replaceWith($("#page", next));
  } else {
    for (const [id, html] of fresh) {
      const [old, drawn] = [document.getElementById(id), next.getElementById(id)];
      if (html === served.get(id)) continue;
      const top = old.scrollTop;
      old.replaceWith(drawn);
      drawn.scrollTop = top;
    }
  }
  $("#top").replaceWith($("#top", next));
  served = fresh;
  shown = response.url;
  document.title = next.title;
  if (moved) {
    history.pushState({ from: location.href }, "", response.url);
    scrollTo(0, 0);
  }
  if (pagesChanged) await Promise.all($$("[data-from]").map((place) => fill(place, place.dataset.from)));
  restoreTyping();
  settle(moved ? null : document.getElementById(focused));
  return news.map(([, words]) => words).join(" ");
}

function settle(focus) {
  for (const details of $$("details[data-remember]")) {
    if (details.id in localStorage) details.open = localStorage[details.id] === "true";
  }
  load();
  prepare();
  if (!$("dialog[open]")) (focus ?? $("[data-home]"))?.focus({ preventScroll: true });
}

function load() {
  for (const place of $$("[data-load]").filter((place) => !place.closest("details:not([open])"))) {
    place.dataset.from = place.dataset.load;
    delete place.dataset.load;
    loading = Promise.all([loading, fill(place, place.dataset.from)]).then(() => null);
  }
}

let loading = null;
async function fill(place, address) {
  const response = await fetch(address).catch(() => null);
  if (!response?.ok) return (place.textContent = "This could not be loaded. Reload the page.");
  const [html, wasOpen] = [await response.text(), $("details.others[open]", place)];
  const drawn = new Map($$("img", place).map((picture) => [picture.getAttribute("src"), picture]));
  place.innerHTML = html;
  for (const picture of $$("img", place)) picture.replaceWith(drawn.get(picture.getAttribute("src")) ?? picture);
  if (wasOpen) $("details.others", place)?.setAttribute("open", "");
}

// Has the server draw the next answer's documents while this one is read, as a PDF takes it a moment.
async function prepare() {
  const place = $("[data-prepare]");
  if (!place) return;
  const addresses = place.dataset.prepare.split(" ");
  delete place.dataset.prepare;
  for (const address of addresses) {
    const text = await fetch(address).then((response) => response.text(), () => "");
    for (const picture of $$("img", new DOMParser().parseFromString(text, "text/html")).slice(0, 2)) {
      await fetch(picture.getAttribute("src")).catch(() => null);
    }
  }
}

// Saving

async function submit(form, button) {
  say(button?.dataset.busy ?? "Saving…", "busy");
  const [status, reply] = await decide(form.getAttribute("action"), new FormData(form, button));
  if (status === 409) await show(location.href);
  if (status >= 400) throw status > 400 ? halt(reply.notice) : new Error(reply.notice);
  if (reply.undo) undoable.keep([...undoable.all(), { ...reply.undo, what: reply.notice, page: location.href }]);
  if (form.isConnected) form.reset();
  form.closest("dialog")?.close();
  if (form.contains(document.activeElement) && document.activeElement.matches(TYPING)) document.activeElement.blur();
  say(reply.notice, reply.warns ? "warn" : "good", Boolean(reply.undo));
  if (reply.download) download(reply.download, "");
  if (reply.file) download(URL.createObjectURL(new Blob([Uint8Array.from(atob(reply.file.data), (c) => c.charCodeAt(0))])), reply.file.name);
  const news = await show(reply.go ?? location.href, false, reply.undo?.entries);
  if (news) throw halt(`${news} The page now shows what stands.`, "Saved, but somebody else has decided too");
  if ([...places.keys()].some((other) => isUnsaved(other) && !$("[data-draft]", other))) {
    say(`${reply.notice} What you typed in another form is not saved yet.`, "warn", Boolean(reply.undo));
  }
}

const download = (href, name) => Object.assign(document.createElement("a"), { href, download: name }).click();

async function saveDrafts() {
  for (let left = $$("[data-draft]").length, box; left && (box = $$("[data-draft]").find(isDraft)); left--) await submit(box.form);
}

async function undo() {
  const actions = undoable.all();
  const last = actions.pop();
  if (!last) return say("There is nothing to undo.", "good");
  const body = new FormData();
  body.set("entries", last.entries);
  say("Undoing…", "busy");
  const [status, reply] = await decide(last.address, body);
  if (status < 500) undoable.keep(actions);
  const news = await show(last.page, false, reply.undo?.entries);
  if (status >= 400) throw halt(reply.notice);
  if (news) throw halt(`${news} The page now shows what stands.`, "Undone, but somebody else has decided too");
  if (reply.warns) return say(reply.notice, "warn", true);
  say(`Undone. That was: ${last.what.replace(/^Saved[.:] /, "")}`, "good", true);
}

// Goes to the answer that was open before, which after "next unmarked" is seldom the one beside it in the list.
async function back() {
  if (!history.state?.from) return;
  await saveDrafts();
  const address = history.state.from;
  shown = address;
  await new Promise((arrived) => {
    addEventListener("popstate", arrived, { once: true });
    history.back();
  });
  await show(address, true);
}

async function press(control) {
  if (control.id === "undo") return undo();
  if (control.id === "back") return back();
  if (control.id === "widen") return document.body.classList.toggle("widened");
  if (control.dataset.opens) {
    $(control.dataset.opens).showModal();
    return $(`${control.dataset.opens} [data-first]`)?.focus();
  }
  if (control.matches(TYPING)) {
    control.focus();
    return control.matches("input") && control.select();
  }
  if (control.matches("a")) {
    const address = control.href;
    await saveDrafts();
    const leavesText = [...places.keys()].some(isUnsaved);
    if (!control.dataset.key) return location.assign(address);
    await show(address);
    return leavesText && say("What you typed on the last page is not saved. It is still there.", "warn");
  }
  return control.type === "submit" ? submitLatest(control.form, control) : control.click();
}

// Saves drafts elsewhere too: first, if the button can be found again once it is redrawn, or else afterwards.
async function submitLatest(form, button) {
  if (button?.id) await saveDrafts();
  const latest = button?.id ? document.getElementById(button.id) : button;
  if (latest?.isConnected) await submit(latest.form, latest);
  else if (!button && form.isConnected) await submit(form);
  if (!form.closest("[data-page]")) await saveDrafts();
}

document.addEventListener("submit", (event) => {
  const { target: form, submitter: button } = event;
  if (form.method !== "post") return;
  event.preventDefault();
  enqueue(() => submitLatest(form, button));
});

document.addEventListener("click", (event) => {
  const leaving = $$("[data-draft]").some(isDraft) ? ", a[href^='/']:not([download], [target])" : "";
  const control = event.target.closest(`a[data-key], [data-opens], #undo, #back, #widen${leaving}`);
  if (event.target.closest("[data-closes]")) event.target.closest("dialog").close();
  if (!control || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  enqueue(() => press(control));
});

// Keys

function shortcut(key) {
  const controls = $$("[data-key]").filter((control) => control.dataset.key.split(" ").includes(key) && !control.disabled);
  return controls[0]?.closest("[data-page]") ? mostInView(controls) : controls[0];
}

function mostInView(controls) {
  const view = $("#answer").getBoundingClientRect();
  const share = (control) => {
    const { top, bottom, height } = control.closest("[data-page]").getBoundingClientRect();
    return Math.round((20 * (Math.min(bottom, view.bottom, innerHeight) - Math.max(top, view.top, 0))) / Math.min(height, view.height));
  };
  const visible = controls.filter((control) => !control.closest("details:not([open])"));
  return visible.reduce((best, control) => (share(control) > share(best) ? control : best), visible[0]);
}

async function actOn(key) {
  const field = document.activeElement;
  if (["p", "o"].includes(key) && !field.matches(TYPING)) await loading;
  if (!field.matches(TYPING)) return !$("dialog[open]") && shortcut(key) && press(shortcut(key));
  if (key === "Enter" && isDraft(field) && field.form) return field.form.reportValidity() && submit(field.form);
  if (key === "Enter" || key === "Escape") {
    field.blur();
    return settle();
  }
  if (key === "Backspace") field.value = field.value.slice(0, -1);
  if (key.length === 1) field.setRangeText(key, field.selectionStart, field.selectionEnd, "end");
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || $("dialog[open]")) return;
  const typedAhead = steps.length && (key.length === 1 || ["Enter", "Escape", "Backspace"].includes(key));
  if (!typedAhead) {
    if (target.matches(TYPING)) {
      const sends = key === "Enter" && !event.shiftKey && "draft" in target.dataset;
      if (!sends && key !== "Escape") return;
    } else if (!shortcut(key)) return;
  }
  event.preventDefault();
  if (!event.repeat || !steps.length) enqueue(() => actOn(key));
});

// Small conveniences

const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
document.addEventListener("input", ({ target }) => {
  if (!target.dataset.filter) return;
  const words = plain(target.value).split(/\s+/);
  for (const row of $(target.dataset.filter).children) row.hidden = !words.every((word) => plain(row.textContent).includes(word));
});

document.addEventListener("click", ({ target }) => {
  const number = target.closest("[data-line]");
  if (!number) return;
  const form = $("#line-comment");
  const asks = "asksLine" in number.dataset;
  form.elements.file.value = number.closest("[data-file]").dataset.file;
  form.elements.line.value = asks ? "" : number.dataset.line;
  number.closest(".line, .spread").after(form);
  form.hidden = false;
  (asks ? form.elements.line : form.elements.text).focus();
});

document.addEventListener("click", ({ target }) => {
  if (!target.dataset.goesTo) return;
  const [id, line] = target.dataset.goesTo.split(" ");
  const box = document.getElementById(id);
  const start = box.value.split("\n", line - 1).reduce((length, text) => length + text.length + 1, 0);
  box.focus();
  box.setSelectionRange(start, start);
  box.scrollTop = (line - 6) * parseFloat(getComputedStyle(box).lineHeight);
});

let previewing;
document.addEventListener("input", ({ target: { form } }) => {
  if (!form?.dataset.preview) return;
  clearTimeout(previewing);
  previewing = setTimeout(async () => {
    const response = await post(form.dataset.preview, new FormData(form)).catch(() => null);
    if (response?.ok) $("#preview").innerHTML = await response.text();
  }, 300);
});

document.addEventListener(
  "toggle",
  ({ target }) => {
    if ("remember" in target.dataset) localStorage[target.id] = target.open;
    if (target.open && target.name === "action") $(TYPING, target)?.focus();
    load();
  },
  true,
);

document.addEventListener(
  "close",
  ({ target }) => {
    $("form", target)?.reset();
    $(".note.bad", target)?.remove();
  },
  true,
);

document.addEventListener(
  "error",
  ({ target }) => {
    if (!target.matches?.("img")) return;
    const words = { className: "absent", textContent: `${target.alt} could not be drawn.` };
    target.replaceWith(Object.assign(document.createElement("span"), words));
  },
  true,
);

// Tells the server that this answer is still open here, and hears who else has it or has changed it.
setInterval(async () => {
  const banner = $("[data-heartbeat]");
  if (!banner || document.hidden || steps.length) return;
  const response = await post(banner.dataset.heartbeat, new FormData()).catch(() => null);
  if (response?.ok) banner.textContent = (await response.json()).notice;
}, HEARTBEAT_MS);

addEventListener("popstate", () => location.href.split("#")[0] === shown || enqueue(() => show(location.href, true)));
addEventListener("beforeunload", (event) => {
  keepTyping();
  if ($("#notice").className === "busy" || [...places.keys()].some(isUnsaved)) event.preventDefault();
});

const here = new URL(location);
here.searchParams.delete("token"); // the cookie has it now, and the address bar is seen by others
history.replaceState(history.state, "", here);
served = regions(document);
shown = location.href.split("#")[0];
if ($("#who").dataset.needed) $("#who").showModal();
restoreTyping();
settle();
