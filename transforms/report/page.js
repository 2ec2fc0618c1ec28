"use strict";
// Users' text enters the page only as text nodes.

const byId = (id) => document.getElementById(id);
const figures = JSON.parse(byId("figures").textContent);
const rows = [...(byId("rows")?.rows ?? [])];
const [SUBJECT, RELATION, OBJECT, SCORE] = [0, 1, 2, 3];
const cell = (row, column) => row.cells[column].textContent;
const searchable = rows.map((row) => [...row.cells].map((each) => each.textContent).join(" ").toLowerCase());
const NAMES_WIDTH = 150, ROW_HEIGHT = 22, LEVEL_HEIGHT = 17;

function filter() {
  const terms = byId("search").value.toLowerCase().split(/\s+/);
  const label = byId("label").value, least = Number(byId("least").value);
  rows.forEach((row, place) => {
    row.hidden =
      !terms.every((term) => searchable[place].includes(term)) ||
      (label !== "" && cell(row, RELATION) !== label) ||
      Number(cell(row, SCORE)) < least ||
      (byId("names").checked && "pronoun" in row.dataset);
  });
  const shown = rows.filter((row) => !row.hidden);
  byId("shown").textContent = `${shown.length} of ${rows.length}`;
  if (shown.length && !shown.some((row) => row.ariaSelected)) choose(shown[0]);
}

function choose(row) {
  rows.forEach((each) => (each.ariaSelected = each === row ? "true" : null));
  const marked = (column, className) =>
    Object.assign(document.createElement("mark"), { className, textContent: cell(row, column) });
  byId("chosen").replaceChildren(
    marked(SUBJECT, "subject"), ` ${cell(row, RELATION)} `, marked(OBJECT, "object"), ` (${cell(row, SCORE)})`,
  );
  const figure = figures[rows.indexOf(row)], svg = byId("figure");
  byId("no-tree").hidden = Boolean(figure.words);
  byId("legend").hidden = svg.parentNode.hidden = !figure.words;
  byId("weights").hidden = !(figure.beta ?? figure.subject_alpha);
  byId("no-attention").hidden = !figure.words || !byId("weights").hidden;
  svg.replaceChildren();
  if (figure.words) draw(svg, figure);
}

function add(svg, tag, attributes, text) {
  const shape = document.createElementNS(svg.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
  shape.textContent = text ?? "";
  return svg.appendChild(shape);
}

// Each arc is one level above those that it spans.
function arcsOf(heads) {
  const arcs = heads
    .map((head, word) => ({ word, head: head - 1, left: Math.min(word, head - 1), right: Math.max(word, head - 1) }))
    .filter((arc) => arc.head >= 0)
    .sort((a, b) => a.right - a.left - (b.right - b.left));
  const levels = heads.map(() => 0);
  for (const arc of arcs) {
    arc.level = 1 + Math.max(...levels.slice(arc.left, arc.right));
    levels.fill(arc.level, arc.left, arc.right);
  }
  return arcs;
}

function draw(svg, figure) {
  const { words, subject_distances: toSubject, object_distances: toObject } = figure;
  const widths = words.map((word) => Math.max(38, add(svg, "text", {}, word).getComputedTextLength() + 12));
  svg.replaceChildren();
  const edges = [NAMES_WIDTH];
  widths.forEach((width) => edges.push(edges.at(-1) + width));
  const middle = (word) => edges[word] + widths[word] / 2;
  const arcs = arcsOf(figure.heads);
  const base = 12 + LEVEL_HEIGHT * Math.max(0, ...arcs.map((arc) => arc.level));

  const through = words.map((_, word) => toSubject[word] + toObject[word]);
  const shortest = Math.min(...through);
  for (const { word, head, level } of arcs) {
    const [from, to, top] = [middle(head) + Math.sign(word - head) * 5, middle(word), base - level * LEVEL_HEIGHT];
    const kind = through[word] === shortest && through[head] === shortest ? "arc path" : "arc";
    add(svg, "path", { class: kind, d: `M${from} ${base}V${top}H${to}V${base}m-3 -5l3 5l3 -5` });
  }
  for (const { word, head, level } of arcs) {
    const at = { x: (middle(head) + middle(word)) / 2, y: base - level * LEVEL_HEIGHT + 3 };
    add(svg, "text", { class: "tag", ...at }, figure.deprels[word]);
  }

  let y = base + 2;
  function addRow(name, texts, fillOf, kind = "") {
    const row = add(svg, "g", { "data-row": name });
    add(row, "text", { class: "name", x: NAMES_WIDTH - 10, y: y + 15 }, name);
    texts.forEach((text, word) => {
      const [fill, opacity] = fillOf(word);
      const box = { x: edges[word], y, width: widths[word] - 1, height: ROW_HEIGHT - 1 };
      if (fill) add(row, "rect", { class: fill, opacity, ...box });
      add(row, "text", { class: kind, x: middle(word), y: y + 15 }, text);
    });
    y += ROW_HEIGHT;
  }
  function addHeat(name, thousandths) {
    const most = Math.max(...thousandths, 1);
    addRow(name, thousandths.map((each) => Math.round(each / 10)), (word) => ["heat", thousandths[word] / most]);
  }
  addRow("", words, (word) => [toSubject[word] === 0 ? "subject" : toObject[word] === 0 ? "object" : "", 1]);
  addRow("part of speech", figure.upos, () => [], "tag");
  addRow("distance to subject", toSubject, (word) => ["subject", 1 / (1 + toSubject[word] / 2)]);
  addRow("distance to object", toObject, (word) => ["object", 1 / (1 + toObject[word] / 2)]);
  const { subject_alpha: first, object_alpha: second, beta } = figure;
  if (first) {
    addHeat("α of the subject", first);
    addHeat("α of the object", second);
  }
  if (beta) addHeat("β", beta);
  if (first && beta) addHeat("α + β", beta.map((each, word) => each + first[word] + second[word]));
  svg.setAttribute("width", edges.at(-1) + 10);
  svg.setAttribute("height", y + 6);
}

if (rows.length) {
  byId("filters").addEventListener("input", filter);
  byId("filters").addEventListener("change", filter);
  byId("filters").addEventListener("submit", (event) => event.preventDefault());
  for (const kind of ["click", "focusin"]) {
    byId("rows").addEventListener(kind, (event) => choose(event.target.closest("tr")));
  }
  filter();
}
