// The tokens of okf/playground/prose.py as elements. A fact file is not trusted: tags and URLs are checked here.

const PROSE_TAGS = new Set(
  "p h3 h4 blockquote pre code ul ol li em strong del table thead tr td aside br hr span".split(" "),
);

function prose(tokens) {
  const open = [el("div.prose")];
  for (const token of tokens) {
    if (typeof token === "string") open.at(-1).append(token);
    else if (Array.isArray(token)) open.push(open.at(-1).appendChild(proseElement(...token)));
    else if (open.length > 1) open.pop();
  }
  return open[0];
}

function proseElement(name, detail) {
  if (name === "a" && typeof detail === "number") return el("a", { href: hrefFor({ ref: idOf(detail) }) });
  if (name === "a" && /^https?:\/\//i.test(detail)) {
    return el("a.outside", { href: detail, title: detail, target: "_blank", rel: "noopener noreferrer" });
  }
  if (name === "image") return el("span.image", null, "Image, not loaded: ");
  return el(PROSE_TAGS.has(name) ? name : "span", { start: name === "ol" && detail });
}
