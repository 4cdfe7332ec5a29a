// A scene as SVG, laid out by dagre, with pan and zoom.

const BOX = { height: 40, least: 110, most: 230, padding: 40 };
const MARGIN = 20;
const READABLE = 0.6; // a scene opens no smaller than this; Fit shows all of it

const canvas = byId("canvas");
const camera = { x: 0, y: 0, scale: 1 };
const ruler = document.createElement("canvas").getContext("2d");
let extent = { width: 1, height: 1, focus: { x: 0, y: 0 } };

/** The text as it fits a box, and its width. Words are cut at the end, and a name in the middle. */
function fitted(text, font) {
  ruler.font = `${font} ${getComputedStyle(document.body).fontFamily}`;
  const letters = [...text];
  function cut(keep) {
    const tail = text.includes(" ") ? 0 : Math.floor(keep / 2);
    return [...letters.slice(0, keep - tail), "…", ...letters.slice(letters.length - tail)].join("");
  }
  let keep = Math.min(letters.length, 60);
  let shown = keep < letters.length ? cut(keep) : text;
  while (keep > 4 && ruler.measureText(shown).width > BOX.most - BOX.padding) shown = cut(--keep);
  return { text: shown, width: ruler.measureText(shown).width };
}

function drawScene({ boxes, arrows }) {
  const ranksep = Math.min(
    2 * Math.ceil(canvas.clientWidth / 20),
    arrows.some((arrow) => arrow.label) ? 100 : 64,
  );
  const layout = new dagre.graphlib.Graph().setGraph({ rankdir: "LR", nodesep: 9, edgesep: 6, ranksep });
  const joined = new Set(arrows.flatMap((arrow) => [arrow.from, arrow.to]));
  const placed = boxes.map((box, at) => {
    const [title, subtitle] = [fitted(box.title, "600 13px"), fitted(box.subtitle, "11px")];
    const width = Math.ceil(Math.max(BOX.least, title.width + BOX.padding, subtitle.width + BOX.padding));
    return { box, id: `n${at}`, title: title.text, subtitle: subtitle.text, width, height: BOX.height };
  });
  const spotOf = new Map(placed.map((spot) => [spot.box.key, spot]));
  for (const spot of placed) if (joined.has(spot.box.key)) layout.setNode(spot.id, spot);
  const routes = arrows.map((arrow) => {
    const label = arrow.label ? fitted(arrow.label, "11px") : { width: 0 };
    const route = {
      arrow,
      text: label.text,
      width: Math.ceil(label.width),
      height: label.text ? 14 : 0,
      labelpos: "c",
    };
    layout.setEdge(spotOf.get(arrow.from).id, spotOf.get(arrow.to).id, route);
    return route;
  });
  if (arrows.length) dagre.layout(layout);
  const columns = evenOut([
    ...placed.filter((spot) => joined.has(spot.box.key)),
    ...routes.filter((route) => route.text),
  ]);
  const size = shelve(
    placed.filter((spot) => !joined.has(spot.box.key)),
    layout.graph(),
  );
  extent = { ...size, focus: placed.find((spot) => spot.box.isRoot) ?? placed[0] ?? { x: 0, y: 0 } };
  const drawn = routes.map((route) =>
    arrowElement(route, spotOf.get(route.arrow.from), spotOf.get(route.arrow.to), columns),
  );
  const light = (key) =>
    routes.forEach(({ arrow }, at) =>
      drawn[at].classList.toggle("lit", [arrow.from, arrow.to].includes(key)),
    );
  fill(
    byId("scene"),
    drawn,
    placed.map((spot) => boxElement(spot, light)),
  );
  fit(READABLE);
}

/** Make the boxes or labels of a column as wide as its widest. Gives each column's width by its middle. */
function evenOut(spots) {
  const columns = new Map();
  for (const { x, width } of spots) columns.set(x, Math.max(width, columns.get(x) ?? 0));
  for (const spot of spots) spot.width = columns.get(spot.x);
  return columns;
}

/** Put the boxes that no arrow joins in rows under the rest. Gives the size of it all. */
function shelve(spots, { width = 0, height = 0 }) {
  const room = Math.max(width, Math.min(800, canvas.clientWidth - 2 * MARGIN));
  let [x, y] = [0, height && height + 30];
  for (const spot of spots) {
    if (x && x + spot.width > room) [x, y] = [0, y + BOX.height + 10];
    Object.assign(spot, { x: x + spot.width / 2, y: y + BOX.height / 2 });
    [width, height] = [Math.max(width, x + spot.width), y + BOX.height];
    x += spot.width + 10;
  }
  return { width: width || 1, height: height || 1 };
}

function boxElement(spot, light) {
  const { box, x, y, width, height } = spot;
  const focus = ({ target }) => {
    light(box.key);
    if (target.matches(":focus-visible")) reveal(spot);
  };
  const listeners = {
    focus,
    pointerenter: () => light(box.key),
    pointerleave: () => light(null),
    blur: () => light(null),
  };
  return svg(
    `a.node.${box.shape}`,
    { href: box.href, "aria-current": box.isRoot && "true", "data-key": `box ${box.key}`, ...listeners },
    svg(
      "g",
      { transform: `translate(${x - width / 2} ${y - height / 2})` },
      svg("title", null, box.title),
      svg("rect", { width, height, rx: 8 }),
      mark(box.shape, { transform: `translate(16 ${height / 2})` }),
      svg("text.title", { x: 30, y: 17 }, spot.title),
      svg("text", { x: 30, y: 32 }, spot.subtitle),
    ),
  );
}

/** From the side of one box to the side of the other. It runs level through each column. */
function arrowElement({ arrow, points, text, x, y }, from, to, columns) {
  const way = Math.sign(to.x - from.x);
  const sides = (point, across) =>
    [-1, 1].map((side) => ({ x: point.x + (side * way * across) / 2, y: point.y }));
  const inColumns = points.slice(1, -1).filter((point) => columns.has(point.x));
  const bends = inColumns.flatMap((point) => sides(point, columns.get(point.x)));
  const stops = [sides(from, from.width)[1], ...bends, sides(to, to.width + 2)[0]];
  const curves = stops.slice(1).map((stop, at) => {
    const middle = (stops[at].x + stop.x) / 2;
    return `C${middle} ${stops[at].y} ${middle} ${stop.y} ${stop.x} ${stop.y}`;
  });
  return svg(
    arrow.isGuess ? "g.arrow.guess" : "g.arrow",
    null,
    svg("title", null, arrow.hint ?? arrow.label),
    svg("path", {
      d: `M${stops[0].x} ${stops[0].y}${curves.join("")}`,
      "stroke-width": arrow.width,
      "marker-end": "url(#arrow)",
    }),
    text && svg("text", { x, y: y + 3.5 }, text),
  );
}

function moveCamera(changes) {
  Object.assign(camera, changes);
  byId("scene").setAttribute("transform", `translate(${camera.x} ${camera.y}) scale(${camera.scale})`);
}

function fit(least = 0) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const whole = Math.min((width - 2 * MARGIN) / extent.width, (height - 2 * MARGIN) / extent.height, 1.15);
  const scale = Math.max(whole, least, 0.05);
  const offset = (room, size, focus) =>
    size * scale <= room
      ? (room - size * scale) / 2
      : Math.min(MARGIN, Math.max(room - MARGIN - size * scale, room / 2 - focus * scale));
  moveCamera({
    scale,
    x: offset(width, extent.width, extent.focus.x),
    y: offset(height, extent.height, extent.focus.y),
  });
}

const pan = (dx, dy) => moveCamera({ x: camera.x + dx, y: camera.y + dy });

function zoom(factor, x = canvas.clientWidth / 2, y = canvas.clientHeight / 2) {
  const scale = Math.min(4, Math.max(0.05, camera.scale * factor));
  const ratio = scale / camera.scale;
  moveCamera({ scale, x: x - (x - camera.x) * ratio, y: y - (y - camera.y) * ratio });
}

function reveal({ x, y, width, height }) {
  const shift = (centre, half, room) =>
    Math.max(0, MARGIN - (centre - half)) + Math.min(0, room - MARGIN - (centre + half));
  const { scale } = camera;
  pan(
    shift(camera.x + x * scale, (width * scale) / 2, canvas.clientWidth),
    shift(camera.y + y * scale, (height * scale) / 2, canvas.clientHeight),
  );
}

function bindPointers() {
  const pointers = new Map();
  let travelled = 0;
  const at = ({ clientX, clientY }) => {
    const { left, top } = canvas.getBoundingClientRect();
    return [clientX - left, clientY - top];
  };
  canvas.addEventListener("pointerdown", (event) => {
    travelled = 0;
    if (event.button === 0) pointers.set(event.pointerId, at(event));
  });
  addEventListener("pointermove", (event) => {
    if (!pointers.has(event.pointerId)) return;
    const [[x0, y0], [x, y]] = [pointers.get(event.pointerId), at(event)];
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    if (other)
      zoom(
        Math.hypot(x - other[0], y - other[1]) / (Math.hypot(x0 - other[0], y0 - other[1]) || 1),
        ...other,
      );
    else pan(x - x0, y - y0);
    travelled += Math.hypot(x - x0, y - y0);
    pointers.set(event.pointerId, [x, y]);
  });
  for (const name of ["pointerup", "pointercancel"])
    addEventListener(name, (event) => pointers.delete(event.pointerId));
  canvas.addEventListener("click", (event) => event.detail && travelled > 5 && event.preventDefault());
  canvas.addEventListener("dragstart", (event) => event.preventDefault());
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoom(Math.exp(-event.deltaY / 500), ...at(event));
  });
}

function bindCamera() {
  const [closer, further] = [() => zoom(1.25), () => zoom(0.8)];
  const keys = {
    ArrowLeft: () => pan(60, 0),
    ArrowRight: () => pan(-60, 0),
    ArrowUp: () => pan(0, 60),
    ArrowDown: () => pan(0, -60),
    "+": closer,
    "=": closer,
    "-": further,
    0: () => fit(),
  };
  canvas.addEventListener("keydown", (event) => {
    if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
  });
  byId("zoom-in").addEventListener("click", closer);
  byId("zoom-out").addEventListener("click", further);
  byId("fit").addEventListener("click", () => fit());
  addEventListener("resize", () => fit(READABLE));
  bindPointers();
}
