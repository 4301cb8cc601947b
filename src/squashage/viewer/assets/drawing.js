// The canvas, drawn by cosmos.gl, and the labels over it. Without WebGL its methods do nothing.
// A scene has `points` ({x, y, size, colour, label}), `links` ({from, to, width}), `onPick`,
// and may have `focus`, the point whose neighbourhood stands out.

const SPACE = 4096;
const LONGEST_LABEL = 28;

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
      pointGreyoutOpacity: 0.16,
      linkGreyoutOpacity: 0.12,
      linkVisibilityMinTransparency: 1,
      linkArrowsSizeScale: 1.2,
      hoveredPointCursor: "pointer",
      renderHoveredPointRing: true,
      hoveredPointRingColor: "#ffffff",
      focusedPointRingColor: "#ffffff",
      onClick: (point) => this.scene?.onPick(point),
      onZoom: () => this.placeLabels(),
      onPointMouseOver: (point) => this.hover(point),
      onPointMouseOut: () => this.hover(undefined),
    });
    await cosmos.ready;
    this.cosmos = cosmos;
    byId("fit").onclick = () => this.fit();
    // The library learns its new size in the frame after a resize.
    const refit = () => requestAnimationFrame(() => requestAnimationFrame(() => this.fit()));
    new ResizeObserver(refit).observe(byId("picture"));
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
    this.labelled = (focused ? [...near] : [...points.keys()]).sort(
      (one, other) => (other === focus) - (one === focus) || points[other].size - points[one].size,
    );
    const opacity = Math.max(0.1, Math.min(0.45, 9 / Math.sqrt(links.length)));
    const colourOfLink = (link) => [...points[link.from].colour, touches(link) ? 0.8 : opacity];

    this.cosmos.setPointPositions(new Float32Array(this.positions.flat()), true);
    this.cosmos.setPointSizes(Float32Array.from(points, (point) => point.size));
    this.cosmos.setPointColors(new Float32Array(points.flatMap((point) => [...point.colour, 1])));
    this.cosmos.setLinks(new Float32Array(links.flatMap(({ from, to }) => [from, to])));
    this.cosmos.setLinkWidths(Float32Array.from(links, (link) => link.width));
    this.cosmos.setLinkColors(new Float32Array(links.flatMap(colourOfLink)));
    this.cosmos.setConfigPartial({
      linkDefaultArrows: links.length <= 400,
      focusedPointIndex: focus,
      highlightedPointIndices: focused ? [...near] : undefined,
      highlightedLinkIndices: focused
        ? [...links.keys()].filter((at) => touches(links[at]))
        : undefined,
    });
    this.cosmos.render(undefined, 0);
    // The library leaves its last frame on the canvas when it is given no points.
    byId("canvas").style.visibility = points.length ? "" : "hidden";
    this.placeLabels();
  }

  fit() {
    if (!this.positions?.length || !byId("picture").clientWidth) return;
    // Two corners around the middle keep a lone point from filling the view.
    const [x, y] = this.positions[0];
    const corners = [x - 5, y - 5, x + 5, y + 5];
    this.cosmos.fitViewByPointPositions([...this.positions.flat(), ...corners], 0, 0.09);
    this.placeLabels();
  }

  hover(point) {
    this.hovered = point;
    this.placeLabels();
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
      const text = label.length > LONGEST_LABEL ? `${label.slice(0, LONGEST_LABEL - 1)}…` : label;
      const half = text.length * 3.4 + 2;
      const middle = Math.max(half, Math.min(clientWidth - half, x));
      const isFree = (top) =>
        placed.every(
          (other) => Math.abs(other.middle - middle) > other.half + half || Math.abs(other.top - top) > 14,
        );
      const top = [y + size / 2 + 2, y - size / 2 - 17].find(isFree);
      if (top !== undefined) placed.push({ text, half, middle, top, y });
    }
    const labels = placed.map(({ text, middle, top, y }) => {
      const label = element("span", {}, text);
      Object.assign(label.style, { left: `${middle}px`, top: `${y}px`, marginTop: `${top - y}px` });
      return label;
    });
    byId("labels").replaceChildren(...labels);
  }
}
