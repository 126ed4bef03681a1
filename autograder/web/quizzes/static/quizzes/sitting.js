// Saves each answer as it is typed, and shows the server's clock. What the server has not confirmed stays in
// this browser, and is sent again until it has. Without this script, the Save button does the saving.

const TYPING_MS = 400, RETRY_MS = 2000, HEARTBEAT_MS = 20000, PATIENCE_MS = 8000;

function sit(form) {
  const status = document.getElementById("saving"), clock = document.getElementById("clock");
  const place = `sitting ${form.dataset.paper}`;
  const kept = JSON.parse(localStorage.getItem(place) ?? "{}");
  const unsaved = kept.unsaved ?? {};
  let sequence = Math.max(Number(form.dataset.sequence), kept.sequence ?? 0);
  let end = performance.now() + 1000 * form.dataset.seconds, timer, isSending = false;

  const fields = (name) => [...form.querySelectorAll(`[name="${name}"]:not([type=hidden])`)];
  const isWaiting = () => Object.keys(unsaved).length > 0;

  function keep() {
    if (isWaiting()) localStorage.setItem(place, JSON.stringify({ unsaved, sequence }));
    else localStorage.removeItem(place);
  }

  function say(text, isBad = false) {
    if (status.textContent !== text) status.textContent = text;
    status.classList.toggle("unsaved", isBad);
  }

  function soon(ms) {
    clearTimeout(timer);
    timer = setTimeout(send, ms);
  }

  async function send() {
    if (isSending) return;
    isSending = true;
    // The time of day keeps the count rising across this device's tabs.
    sequence = Math.max(sequence + 1, Date.now());
    const sent = { ...unsaved }, token = form.elements.csrfmiddlewaretoken.value;
    const body = new URLSearchParams({ ...sent, sequence, csrfmiddlewaretoken: token });
    let reply;
    try {
      const options = { method: "POST", body, headers: { Accept: "application/json" } };
      reply = await (await fetch(form.action, { ...options, signal: AbortSignal.timeout(PATIENCE_MS) })).json();
    } catch {
      reply = { notice: "No connection. Go on: your answers are kept on this device, and sent when it is back." };
    }
    isSending = false;
    if (reply.notice) {
      say(reply.notice, true);
      return soon(RETRY_MS);
    }
    for (const name in sent) if (unsaved[name] === sent[name]) delete unsaved[name];
    keep();
    end = performance.now() + 1000 * reply.seconds;
    if (isWaiting()) return soon(0);
    say("All answers are saved.");
    if (!clock) return;
    if (!reply.seconds) return location.replace(location.pathname);
    reply.notes?.forEach((note, position) => { document.getElementById(`note-${position}`).textContent = note; });
    soon(Math.min(HEARTBEAT_MS, 1000 * reply.seconds + 50));
  }

  function tick() {
    const seconds = Math.max(Math.ceil((end - performance.now()) / 1000), 0);
    clock.textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    clock.classList.toggle("ending", seconds <= 60);
    for (const field of form.querySelectorAll("input:not([type=hidden]), button")) field.disabled = !seconds;
  }

  for (const [name, text] of Object.entries(unsaved)) {
    for (const field of fields(name)) {
      if (field.type === "text") field.value = text;
      else field.checked = text.includes(field.value);
    }
  }
  if (isWaiting()) send();
  else if (clock) soon(Math.min(HEARTBEAT_MS, end - performance.now() + 50));
  if (!clock) return;

  form.oninput = ({ target: { name } }) => {
    unsaved[name] = new FormData(form).getAll(name).join("");
    keep();
    if (!status.classList.contains("unsaved")) say("Saving…");
    soon(TYPING_MS);
  };
  form.onsubmit = (event) => {
    if (event.submitter?.name === "finish" && !status.classList.contains("unsaved")) return;
    event.preventDefault(); // so Enter, or finishing with no connection, never leaves the page
    send();
  };
  tick();
  setInterval(tick, 500);
}

document.querySelectorAll("#paper").forEach(sit);
