// Shows what the server reports of one screen, and sends its moves. It knows no game's rules:
// a move is made by clicking, in order, the elements whose `data-place` is on its `path`.
const $ = (id) => document.getElementById(id);
const [room, table, events, heading] = ["room", "table", "events", "status"].map($);
const POLL_MS = 700;

let report = { options: [] }; // the server's latest
let frames = [];
let shown = -1; // the frame on the table
let chosen = []; // the places clicked so far
let advice = {};
let isSending = false;
let isRerunning = false;
let usesKeys = false;
let requests = Promise.resolve();
let pacer, poller;

function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

const at = (place) => [...table.querySelectorAll(`[data-place="${CSS.escape(place)}"]`)];
const isBehind = () => shown < frames.length - 1;
const isEnded = () => ["over", "fault"].includes(report.stage);

// ---- The server

// One request at a time, so that replies come in order.
function request(path, fields) {
  requests = requests.then(async () => {
    clearTimeout(poller);
    let wait = POLL_MS;
    try {
      const query = new URLSearchParams({ since: frames.length, holder: report.holder ?? "" });
      const post = fields && { method: "POST", body: new URLSearchParams(fields) };
      const reply = await fetch(`${location.pathname}/${path}?${query}`, post);
      if (!reply.ok && reply.status !== 409) throw new Error(await reply.text());
      const fresh = await reply.json();
      if (fields) isSending = false;
      receive(fresh, Boolean(fields));
      if (reply.status === 409) $("note").textContent = "That move was not made, as the game had gone on.";
      if (fields && report.stage === "waiting") wait = 0;
    } catch (error) {
      if (fields) isSending = false;
      report.stage = "lost";
      showControls();
      $("note").textContent = error instanceof TypeError ? "The server does not answer." : error.message;
    }
    if (!isEnded()) poller = setTimeout(() => request("state"), wait);
  });
}

function send(fields) {
  if (isSending) return;
  isSending = true;
  request("move", { turn: report.turn, ...fields });
  showControls();
}

function receive(fresh, isAnswer) {
  const isNewView = fresh.holder !== report.holder;
  const isSame = ["turn", "stage", "status", "has_hints"].every((key) => fresh[key] === report[key]);
  if (isSame && !fresh.frames.length && !isAnswer) return;
  if (fresh.turn !== report.turn) [chosen, advice] = [[], {}];
  const wasBehind = isBehind();
  report = fresh;
  $("note").textContent = report.note ?? "";
  if (isNewView) {
    [frames, shown] = [[], -1];
    table.replaceChildren();
    events.replaceChildren();
  }
  frames.push(...report.frames);
  if (isNewView) show(frames.length - 1);
  else if (wasBehind || !isBehind()) showControls();
  else playOn();
}

// ---- The table

function playOn() {
  const pace = Number($("pace").value) || (isRerunning ? 250 : 0);
  show(pace ? shown + 1 : frames.length - 1, pace);
  if (isBehind()) pacer = setTimeout(playOn, pace);
}

function show(index, pace = 0) {
  clearTimeout(pacer);
  for (const frame of frames.slice(events.children.length, index + 1)) {
    const entry = events.appendChild(element("div", "entry"));
    for (const line of frame.lines) {
      const seat = line.seat === null ? "" : `seat-${line.seat % 8}`;
      entry.append(element("p", `${seat} ${line.minor ? "minor" : ""}`, line.text));
    }
  }
  events.querySelector(".now")?.classList.remove("now");
  const entry = events.children[index];
  entry?.classList.add("now");
  if (entry) events.scrollTop = entry.offsetTop + entry.offsetHeight - events.clientHeight + 12;

  const old = new Set([...table.querySelectorAll("[data-new]")].map((node) => node.dataset.new));
  shown = index;
  if (!isBehind()) isRerunning = false;
  showControls();
  if (pace && !matchMedia("(prefers-reduced-motion)").matches) animate(old, 0.6 * pace);
}

function animate(old, duration) {
  const timing = { duration, easing: "ease-out" };
  for (const node of table.querySelectorAll("[data-new]")) {
    if (!old.has(node.dataset.new)) node.animate({ opacity: [0, 1], translate: ["0 -1.5rem", "0 0"] }, timing);
  }
  for (const node of table.querySelectorAll("[data-from]")) {
    const [from, to] = [at(node.dataset.from)[0], node].map((own) => own.getBoundingClientRect());
    const [x, y] = [from.x - to.x + (from.width - to.width) / 2, from.y - to.y + (from.height - to.height) / 2];
    node.animate({ translate: [`${x}px ${y}px`, "0 0"] }, timing);
  }
}

// ---- Choosing

const candidates = () => report.options.filter((own) => chosen.every((place, n) => own.path[n] === place));

function markPlaces() {
  for (const place of chosen) at(place)[0]?.classList.add("chosen");
  const next = Map.groupBy(candidates(), (own) => own.path[chosen.length]);
  next.delete(undefined);
  for (const [place, options] of next) {
    const [{ words, also }] = options;
    const others = chosen.length ? [] : also.flatMap(at);
    for (const node of at(place)) {
      node.classList.add("live");
      node.classList.toggle("advised", options.some((own) => advice[own.action]?.is_advised));
      Object.assign(node, { tabIndex: 0, role: "button", title: options.map((own) => own.words).join("\n") });
      node.ariaLabel = options.length === 1 ? words : `${words}, or ${options.length - 1} more`;
      node.onclick = (event) => pick(place, event);
      preview(node, others);
    }
    // A place that stands for another yields to any that has a move of its own.
    for (const node of others.filter((own) => !own.onclick)) {
      node.classList.add("proxy");
      node.onclick = (event) => pick(place, event);
      preview(node, others);
    }
  }
}

function preview(node, others) {
  const mark = (isOn) => () => others.forEach((own) => own.classList.toggle("aimed", isOn));
  node.onpointerenter = node.onfocus = mark(true);
  node.onpointerleave = node.onblur = mark(false);
}

function pick(place, event) {
  event.stopPropagation();
  chosen.push(place);
  const [first, ...rest] = candidates();
  if (!rest.length && first.path.length === chosen.length) send({ action: first.action });
  else showControls();
}

function optionButton(option) {
  const hint = advice[option.action];
  const button = element("button", `option ${option.path.length ? "" : "primary"}`, option.words);
  if (hint) button.append(element("small", "", hint.words));
  button.classList.toggle("advised", Boolean(hint?.is_advised));
  button.onclick = () => send({ action: option.action });
  preview(button, [...option.path, ...option.also].flatMap(at));
  return button;
}

// The table is drawn afresh too, which clears its marks.
function showControls() {
  const isReplay = isEnded() && (!isBehind() || !$("replay").hidden);
  const stage = isSending ? "sending" : isBehind() && !isReplay ? "showing" : report.stage;
  const words = {
    sending: heading.textContent,
    showing: frames[shown]?.lines[0]?.text ?? "…",
    pass: `${report.status} is next`,
    curtain: `Pass the device to ${report.status}`,
    lost: "Reconnecting…",
  };
  room.dataset.stage = stage;
  // Events are announced by their log.
  heading.ariaLive = stage === "showing" ? "off" : "polite";
  heading.textContent = words[stage] ?? report.status;
  table.innerHTML = frames[shown]?.table ?? ""; // the server has escaped every name in it
  $("options").replaceChildren(...(stage === "asked" ? candidates().map(optionButton) : []));
  if (stage === "asked") markPlaces();
  $("back").hidden = !(stage === "asked" && chosen.length);
  $("hint").hidden = !(stage === "asked" && report.has_hints);
  $("skip").hidden = stage !== "showing";
  $("pass").hidden = stage !== "pass" && stage !== "curtain";
  $("pass").textContent = stage === "pass" ? "Hide my seat" : `I am ${report.status}`;
  if (isReplay) showReplay();
  if (usesKeys && !document.activeElement.matches("a, select, input, #events, :is(.review, #replay) *")) {
    const first = room.querySelector(".live.advised, .option.advised") ?? room.querySelector(".live, .option");
    (first ?? ($("pass").hidden ? heading : $("pass"))).focus({ preventScroll: !first });
  }
}

// ---- After the game

async function showReplay() {
  const isFirst = $("replay").hidden;
  $("replay").hidden = $("again").hidden = false;
  Object.assign($("moment"), { max: frames.length - 1, value: shown });
  $("rerun").textContent = isRerunning ? "Pause" : "Replay";
  room.style.setProperty("--moment", shown / Math.max(frames.length - 1, 1));
  if (isFirst && report.stage === "over") {
    $("review").replaceChildren(element("p", "remark", "Reviewing the game…"));
    const reply = await fetch(`${location.pathname}/review`);
    if (reply.ok) $("review").innerHTML = await reply.text();
    else $("review").firstChild.textContent = await reply.text();
  }
}

function jumpTo(index) {
  isRerunning = false;
  show(index);
}

$("moment").oninput = () => jumpTo(Number($("moment").value));
$("rerun").onclick = () => {
  if (isRerunning) return jumpTo(shown);
  if (!isBehind()) shown = -1;
  isRerunning = true;
  playOn();
};
$("review").onclick = ({ target, clientX }) => {
  const [mistake, plot] = [target.closest("[data-frame]"), target.closest(".plot")?.getBoundingClientRect()];
  if (plot) jumpTo(Math.round(((clientX - plot.x) / plot.width) * (frames.length - 1)));
  if (!mistake) return;
  jumpTo(Number(mistake.dataset.frame));
  table.scrollIntoView({ block: "nearest" });
};

// ---- The rest of the controls

$("skip").onclick = () => show(frames.length - 1);
$("pass").onclick = () => send({});
$("back").onclick = () => {
  chosen = [];
  showControls();
};
table.onclick = () => $("back").hidden || $("back").click();
$("hint").onclick = async () => {
  const reply = await fetch(`${location.pathname}/hints`);
  if (!reply.ok) return ($("note").textContent = await reply.text());
  const { turn, hints } = await reply.json();
  if (turn !== report.turn) return;
  advice = hints;
  showControls();
};
$("pace").value = localStorage.pace ?? $("pace").value;
$("pace").onchange = () => (localStorage.pace = $("pace").value);

// The second half of a double click, or a key held down, would fall on the next move.
for (const part of [table, $("options"), $("pass"), $("again")]) {
  part.addEventListener("click", (event) => {
    if (event.detail < 2) return;
    event.stopImmediatePropagation();
    event.preventDefault();
  }, true);
}
addEventListener("pointerdown", () => (usesKeys = false));
addEventListener("keydown", (event) => {
  usesKeys = true;
  const presses = event.key === "Enter" || event.key === " ";
  const isPlace = event.target.matches(".live");
  if (presses && (event.repeat || isPlace)) event.preventDefault();
  if (presses && isPlace && !event.repeat) event.target.click();
  if (event.key === "Escape") table.click();
});
addEventListener("pageshow", () => request("state"));
sessionStorage.table = location.pathname;
