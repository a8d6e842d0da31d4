// Every output comes from `best` and `shares`, which Python filled by calling the model.
const TRACK = 220, OUTPUT = 170;

function render(root, { source, target, weights, levels, names, best, shares, start }) {
  const K = source.length, last = levels.length - 1, top = 28, pitch = K > 12 ? 19 : 28;
  const sources = shorts(source), left = widest(sources) + 20, nameWidth = widest(shorts(names)) + 12;
  let t = start, i = argmax(weights[t]), level = null; // null: the model's own weights

  const bars = drawing(left + TRACK + 48, top + K * pitch + 4, "weights touch");
  const output = drawing(nameWidth + OUTPUT + 8, top + best[0][0].length * 28 + 4, "output");
  const status = statusLine();
  bars.style.touchAction = "none";

  // The same rule as `dragged` in drag.py.
  function current() {
    if (level === null || K === 1) return weights[t];
    const others = weights[t].map((weight, k) => (k === i ? 0 : weight));
    const total = sum(others), rest = 1 - levels[level];
    return others.map((weight, k) => (k === i ? levels[level] : rest * (total ? weight / total : 1 / (K - 1))));
  }
  function draw() {
    const row = level === null ? 0 : 1 + i * levels.length + level;
    const tokens = best[t][row].map((n) => names[n]), values = shares[t][row], now = current();
    const x = (weight) => left + TRACK * weight, y = (k) => top + (k + 0.5) * pitch;
    bars.replaceChildren(
      rect(0, top + i * pitch, left + TRACK + 48, pitch, "band neutral", 4), label(left, 12, "weight", "strong"),
      ...range(K).flatMap((k) => [
        label(left - 14, y(k), sources[k], "end coloured encoder"),
        path(`M${left},${y(k)} h${TRACK}`, "rule"),
        rect(left, y(k) - 5, TRACK * now[k], 10, "solid attention"),
        path(`M${x(weights[t][k])},${y(k) - 9} v18`, "cursor"),
        svg("circle", { cx: x(now[k]), cy: y(k), r: 7, class: "box attention handle", "stroke-width": 2 }),
        label(left + TRACK + 14, y(k), fixed(now[k]), "small value"),
      ]));
    output.replaceChildren(
      label(nameWidth, 12, "next token", "strong"),
      ...tokens.map((token, n) => label(nameWidth - 8, top + (n + 0.5) * 28, short(token), "end coloured decoder")),
      barColumn({ x: nameWidth, width: OUTPUT, top, pitch: 28, values, low: 0, high: 1, part: "decoder" }));
    steps.forEach((button, n) => set(button, { "aria-pressed": n === t, class: n === t ? "play" : "" }));
    reset.disabled = level === null;
    const said = `${quoted(tokens[0])} (${fixed(values[0])})`, own = best[t][0][0];
    status.textContent = level === null
      ? `With its own weights, the model says ${said}.`
      : `With ${fixed(now[i])} on ${quoted(source[i])}, the model ` +
        (best[t][row][0] === own ? `still says ${said}.` : `says ${said} instead of ${quoted(names[own])}.`);
  }
  function change(newStep, newPosition, newLevel) {
    [t, i, level] = [newStep, clamp(newPosition, 0, K - 1), newLevel];
    draw();
  }
  const levelAt = (event) => nearest(levels, (pointerIn(bars, event)[0] - left) / TRACK);
  set(bars, {
    onpointerdown(event) {
      bars.setPointerCapture(event.pointerId);
      change(t, Math.floor((pointerIn(bars, event)[1] - top) / pitch), levelAt(event));
    },
    onpointermove: (event) => bars.hasPointerCapture(event.pointerId) && change(t, i, levelAt(event)),
  });
  const frame = onArrows(html("div", {}, bars), "The weights. Up and down choose one; left and right change it.",
    (dx, dy) => change(t, i + dy, dy ? null : clamp((level ?? nearest(levels, weights[t][i])) + dx, 0, last)));
  const steps = shorts(target).map((token, n) => html("button", { onclick: () => change(n, argmax(weights[n]), null) }, token));
  const reset = html("button", { onclick: () => change(t, i, null) }, "Reset");
  draw();
  root.append(
    html("div", { class: "controls" }, html("b", {}, "The step that wrote"), ...steps),
    html("div", { class: "row" }, frame, html("div", { class: "column", style: "padding-top:4px" }, output, reset)),
    status,
    helpLine("Drag a ring, or click and use the arrow keys. One weight moves at a time, and the others share the rest. " +
      "A tick marks the model's own weight."));
}
