// Dropping files, and showing feedback when it comes. Every page also works without this script.

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

function element(tag, className, text) {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function setUpHandIn(form) {
  const input = form.elements.files, button = form.querySelector(".primary");
  const list = form.querySelector(".chosen"), alert = form.querySelector("[role=alert]");
  const files = [];

  function draw() {
    list.replaceChildren(...files.map((file, index) => {
      const item = element("li", "spread", ""), remove = element("button", "link", "Remove");
      remove.type = "button";
      remove.setAttribute("aria-label", `Remove ${file.name}`);
      remove.onclick = () => { files.splice(index, 1); draw(); input.focus(); };
      item.append(element("bdi", "", file.name), remove);
      return item;
    }));
  }

  function add(more) {
    for (const file of more) {
      // A file that is chosen again is a newer copy, but a phone gives every photo the same name.
      const same = file.type.startsWith("image/") ? -1 : files.findIndex(({ name }) => name === file.name);
      files.splice(same < 0 ? files.length : same, 1, file);
    }
    alert.textContent = "";
    draw();
  }

  function fault() {
    const { megabytes, files: most } = form.dataset;
    if (!files.length) return "Choose a file to hand in.";
    if (files.length > most) return `That is more than ${most} files. Zip them.`;
    const bytes = files.reduce((sum, file) => sum + file.size, 0);
    return bytes > megabytes * 2 ** 20 ? `That is more than the limit of ${megabytes} MB. Nothing was handed in.` : "";
  }

  async function send() {
    const body = new FormData(form);
    body.delete("files");
    for (const file of files) body.append("files", file);
    const response = await fetch(form.action, { method: "POST", body, headers: { Accept: "application/json" } });
    const reply = response.status === 413 ? await response.json().catch(() => ({ notice: "That is too large. Nothing was handed in." })) : await response.json();
    if (response.ok) return location.assign(reply.url);
    if (reply.days_late) form.elements.days_late.value = reply.days_late;
    alert.textContent = reply.notice;
  }

  input.onchange = () => { add(input.files); input.value = ""; };
  document.ondragover = (event) => { event.preventDefault(); form.classList.add("dragging"); };
  document.ondragleave = () => form.classList.remove("dragging");
  document.ondrop = (event) => {
    event.preventDefault();
    form.classList.remove("dragging");
    if ([...event.dataTransfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory)) {
      alert.textContent = "That is a folder. Drop the files in it, or a zip of it.";
    } else {
      add(event.dataTransfer.files);
    }
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy === "true" || (alert.textContent = fault())) return;
    form.ariaBusy = "true";
    button.textContent = "Handing in…";
    try {
      await send();
    } catch {
      alert.textContent = "No receipt came back. If you saved a file after choosing it, choose it again. Then hand in again: the same files never count twice.";
    }
    form.ariaBusy = "false";
    button.textContent = "Hand in";
  };
}

async function awaitFeedback(place) {
  const start = performance.now();
  for (;;) {
    const response = await fetch(place.dataset.awaits).catch(() => null);
    if (response?.status === 200) {
      place.innerHTML = await response.text();
      const summary = place.querySelector("[data-summary]")?.textContent ?? "No code was found";
      document.getElementById("announce").textContent = `The public checks are done: ${summary}.`;
      return;
    }
    if (response?.status === 403) return location.reload();
    // The longer the queue, the less often a whole class asks.
    const asked = 1000 * (response?.headers.get("Ask-Again-In") ?? 2);
    await pause(Math.max(asked, Math.min((performance.now() - start) / 5, 10000)));
  }
}

document.querySelectorAll("#hand-in").forEach(setUpHandIn);
document.querySelectorAll("[data-awaits]").forEach(awaitFeedback);
document.querySelector("[data-posts-itself]")?.submit();
for (const box of document.querySelectorAll("[data-shows]")) {
  box.onchange = () => { box.form.elements[box.dataset.shows].type = box.checked ? "text" : "password"; };
}
