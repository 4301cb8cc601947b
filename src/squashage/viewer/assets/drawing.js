// The canvas, drawn by cosmos.gl, and the labels over it. Without WebGL its methods do nothing.
// A scene has `points` ({x, y, size, colour, label}), `links` ({from, to, width}), `onPick`,
// and may have `focus`, the point whose neighbourhood stands out.

const SPACE = 4096;
const LONGEST_LABEL = 28;
/** With more points than this, a chosen one is hard to see unless the rest recede. */
const CROWD = 100;
const PICK_REACH = 8;
const FRAMES_BEFORE_REST = 6;

class Drawing {
  static async start() {
    const drawing = new Drawing();
    let obstacle = null;
    if (!window.Cosmos) obstacle = "The drawing library could not be loaded";
    else if (!document.createElement("canvas").getContext("webgl2")) {
      obstacle = "This browser has no WebGL 2";
    } else {
      await drawing.connect().catch(() => (obstacle = "WebGL could not be started"));
    }
    if (obstacle) {
      byId("no-drawing").textContent = `${obstacle}, so nothing is drawn. Search and details work.`;
      byId("no-drawing").hidden = false;
      byId("stage").classList.add("undrawn");
      byId("stage").querySelector("footer").hidden = true;
    }
    return drawing;
  }

  async connect() {
    const cosmos = new Cosmos.Graph(byId("canvas"), {
      spaceSize: SPACE,
      enableSimulation: false,
      rescalePositions: false,
      fitViewOnInit: false,
      transitionDuration: 0,
      backgroundColor: "#11151c",
      pixelRatio: window.devicePixelRatio,
      linkVisibilityMinTransparency: 1,
      focusedPointRingColor: "#ffffff",
      onClick: (_point, _position, event) => this.scene?.onPick(this.pointAt(event)),
      onZoom: () => this.refresh(),
    });
    await cosmos.ready;
    this.cosmos = cosmos;
    byId("fit").onclick = () => this.fit();
    byId("canvas").onpointermove = (event) => this.hover(this.pointAt(event));
    byId("canvas").onpointerleave = () => this.hover(undefined);
    new ResizeObserver(() => this.resized()).observe(byId("picture"));
  }

  /** A change of height alone keeps the zoom: it comes from a longer status line. */
  resized() {
    const width = byId("picture").clientWidth;
    if (!width) return;
    const widened = width !== this.width;
    this.width = width;
    this.cosmos.resizeCanvas();
    if (widened) this.fit(this.fitted);
    this.refresh();
  }

  /**
   * The library draws for ever, which keeps a core busy where there is no GPU. So it runs for a
   * few frames after a change. Its frame loop is not public: check this when the pin moves.
   */
  refresh() {
    if (!this.scene) return;
    this.placeLabels();
    this.cosmos.startFrames();
    cancelAnimationFrame(this.countdown);
    const rest = (frames) => {
      if (frames) this.countdown = requestAnimationFrame(() => rest(frames - 1));
      else this.cosmos.stopFrames();
    };
    rest(FRAMES_BEFORE_REST);
  }

  /** The library picks only what was hovered in an earlier frame, which a quick tap is not. */
  pointAt({ clientX, clientY }) {
    // A name is drawn over the points, and may lie nearer to another than to its own.
    for (const [at, label] of this.labels ?? []) {
      const { left, right, top, bottom } = label.getBoundingClientRect();
      if (clientX >= left && clientX <= right && clientY >= top && clientY <= bottom) return at;
    }
    const { left, top } = byId("picture").getBoundingClientRect();
    let [nearest, least] = [undefined, PICK_REACH];
    this.positions?.forEach((position, at) => {
      const [x, y] = this.cosmos.spaceToScreenPosition(position);
      const gap =
        Math.hypot(left + x - clientX, top + y - clientY) - this.scene.points[at].size / 2;
      if (gap < least) [nearest, least] = [at, gap];
    });
    return nearest;
  }

  /** The side of the square that each of `count` points would have to itself, in pixels. */
  roomFor(count) {
    return Math.sqrt((byId("picture").clientWidth * byId("picture").clientHeight) / count);
  }

  get aspect() {
    const { clientWidth, clientHeight } = byId("picture");
    return Math.min(2, Math.max(0.6, clientWidth / clientHeight || 1));
  }

  show(scene) {
    if (!this.cosmos) return;
    const { points, links, focus } = scene;
    this.scene = scene;
    this.hovered = undefined;
    this.positions = points.map(({ x, y }) => [SPACE / 2 + x * 10, SPACE / 2 + y * 10]);
    const touches = (link) => link.from === focus || link.to === focus;
    const near = new Set([focus, ...links.filter(touches).flatMap(({ from, to }) => [from, to])]);
    const focused = focus !== undefined;
    const crowded = points.length > CROWD;
    this.labelled = (focused && crowded ? [...near] : [...points.keys()]).sort(
      (one, other) =>
        (other === focus) - (one === focus) ||
        near.has(other) - near.has(one) ||
        points[other].size - points[one].size,
    );
    const opacity = Math.max(0.14, Math.min(0.75, 5 / Math.sqrt(links.length)));
    const colourOfLink = (link) => [...points[link.from].colour, touches(link) ? 0.8 : opacity];

    this.cosmos.setPointPositions(new Float32Array(this.positions.flat()), true);
    this.cosmos.setPointSizes(Float32Array.from(points, (point) => point.size));
    this.cosmos.setPointColors(new Float32Array(points.flatMap((point) => [...point.colour, 1])));
    this.cosmos.setLinks(new Float32Array(links.flatMap(({ from, to }) => [from, to])));
    this.cosmos.setLinkWidths(Float32Array.from(links, (link) => link.width));
    this.cosmos.setLinkColors(new Float32Array(links.flatMap(colourOfLink)));
    this.cosmos.setConfigPartial({
      pointGreyoutOpacity: crowded ? 0.18 : 0.6,
      linkGreyoutOpacity: crowded ? 0.12 : 0.55,
      linkDefaultArrows: links.length <= 400,
      linkArrowsSizeScale: links.length <= 100 ? 2.2 : 1.2,
      focusedPointIndex: focus,
      highlightedPointIndices: focused ? [...near] : undefined,
      highlightedLinkIndices: focused
        ? [...links.keys()].filter((at) => touches(links[at]))
        : undefined,
    });
    this.cosmos.render(undefined, 0);
    // The library leaves its last frame on the canvas when it is given no points.
    byId("canvas").style.visibility = points.length ? "" : "hidden";
    this.refresh();
  }

  /** Brings all points into view, or with `"focus"` those that may have labels. */
  fit(what) {
    if (!this.positions?.length || !byId("picture").clientWidth) return;
    this.fitted = what;
    const positions =
      what === "focus" ? this.labelled.map((at) => this.positions[at]) : this.positions;
    // A lone point has no extent to fit, so two corners are put around it.
    const [x, y] = positions[0];
    const corners = [x - 12, y - 12, x + 12, y + 12];
    this.cosmos.fitViewByPointPositions([...positions.flat(), ...corners], 0, 0.09);
    this.refresh();
  }

  hover(point) {
    if (point === this.hovered) return;
    this.hovered = point;
    byId("canvas").classList.toggle("pointing", point !== undefined);
    // A name must not move away from under the pointer.
    if (!this.labels?.has(point)) this.placeLabels();
  }

  /** Labels the most important points in view, leaving out those that would overlap. */
  placeLabels() {
    if (!this.scene) return;
    const { clientWidth, clientHeight } = byId("picture");
    const placed = [];
    for (const at of new Set([this.hovered, ...this.labelled])) {
      const point = this.scene.points[at];
      if (!point) continue;
      if (placed.length >= this.scene.mostLabels) break;
      const [x, y] = this.cosmos.spaceToScreenPosition(this.positions[at]);
      if (x < 0 || y < 0 || x > clientWidth || y > clientHeight) continue;
      const { label, size } = point;
      const text = shortened(label, LONGEST_LABEL);
      const half = text.length * 3.4 + 2;
      const middle = Math.max(half, Math.min(clientWidth - half, x));
      const isFree = (top) =>
        placed.every(
          (other) =>
            Math.abs(other.middle - middle) > other.half + half || Math.abs(other.top - top) > 14,
        );
      const top = [y + size / 2 + 2, y - size / 2 - 17].find(isFree);
      if (top !== undefined) placed.push({ at, text, half, middle, top, y });
    }
    const labels = placed.map(({ at, text, middle, top, y }) => {
      const label = element("span", {}, text);
      Object.assign(label.style, { left: `${middle}px`, top: `${y}px`, marginTop: `${top - y}px` });
      return [at, label];
    });
    // The last is drawn on top.
    this.labels = new Map(labels.toReversed());
    byId("labels").replaceChildren(...labels.map(([, label]) => label));
  }
}
