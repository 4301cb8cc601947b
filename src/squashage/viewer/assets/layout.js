// A force layout with a fixed budget of work. The library's own simulation redraws at every step,
// which stalls a machine without a GPU; this draws once, and gives the same picture each time.

const LAYOUT_STEPS = 140;
const PAIRS_PER_STEP = 600_000;
const GOLDEN_ANGLE = 2.399963;

function spiral(position, spacing) {
  const radius = spacing * Math.sqrt(position + 0.5);
  return [radius * Math.cos(position * GOLDEN_ANGLE), radius * Math.sin(position * GOLDEN_ANGLE)];
}

/**
 * Gives each point an `x` and a `y`. Points with the same `cluster` keep together, and the whole
 * tends to the shape `aspect` (width over height).
 */
function layOut(points, links, aspect, linkStrength) {
  const count = points.length;
  const [x, y, pushX, pushY, degree] = Array.from({ length: 5 }, () => new Float64Array(count));
  const clusters = new Map();
  points.forEach((point, at) => {
    if (!clusters.has(point.cluster)) clusters.set(point.cluster, []);
    clusters.get(point.cluster).push(at);
  });
  [...clusters.values()].forEach((members, number) => {
    const [centreX, centreY] = spiral(number, Math.sqrt(count / clusters.size));
    members.forEach((at, position) => {
      const [offsetX, offsetY] = spiral(position, 0.4);
      [x[at], y[at]] = [centreX + offsetX, centreY + offsetY];
    });
  });
  for (const { from, to } of links) {
    degree[from]++;
    degree[to]++;
  }

  // Past the budget, a step looks at every nth pair, and the next step at other ones.
  const stride = Math.ceil((count * count) / 2 / PAIRS_PER_STEP);
  function repel(step) {
    for (let one = 0; one < count; one++) {
      for (let other = one + 1 + ((step + one) % stride); other < count; other += stride) {
        const dx = x[one] - x[other];
        const dy = y[one] - y[other];
        const force = stride / (dx * dx + dy * dy + 0.01 * stride);
        pushX[one] += dx * force;
        pushY[one] += dy * force;
        pushX[other] -= dx * force;
        pushY[other] -= dy * force;
      }
    }
  }

  function attract() {
    for (const { from, to } of links) {
      const force = linkStrength / Math.sqrt(degree[from] * degree[to]);
      const dx = (x[to] - x[from]) * force;
      const dy = (y[to] - y[from]) * force;
      pushX[from] += dx;
      pushY[from] += dy;
      pushX[to] -= dx;
      pushY[to] -= dy;
    }
    for (const members of clusters.values()) {
      const centreX = members.reduce((sum, at) => sum + x[at], 0) / members.length;
      const centreY = members.reduce((sum, at) => sum + y[at], 0) / members.length;
      for (const at of members) {
        pushX[at] += (centreX - x[at]) * 1.5 - x[at] / Math.sqrt(aspect);
        pushY[at] += (centreY - y[at]) * 1.5 - y[at] * Math.sqrt(aspect);
      }
    }
  }

  for (let step = 0; step < LAYOUT_STEPS; step++) {
    pushX.fill(0);
    pushY.fill(0);
    repel(step);
    attract();
    const longest = 0.02 + 0.15 * Math.sqrt(count) * (1 - step / LAYOUT_STEPS) ** 3;
    for (let at = 0; at < count; at++) {
      const share = Math.min(0.15, longest / Math.hypot(pushX[at], pushY[at]));
      x[at] += pushX[at] * share;
      y[at] += pushY[at] * share;
    }
  }
  points.forEach((point, at) => Object.assign(point, { x: x[at], y: y[at] }));
}
