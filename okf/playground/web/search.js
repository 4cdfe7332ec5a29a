// The search box: every term must occur in a concept's title, reference, type or description.

const MAX_MATCHES = 30;
let searchable = null;

function search(text) {
  const wanted = text.normalize().trim().toLowerCase();
  const terms = wanted.split(/\s+/);
  searchable ??= allConcepts.map((concept) =>
    [titleOf, refOf, typeOf, descriptionOf]
      .map((part) => part(concept))
      .join("\n")
      .normalize()
      .toLowerCase(),
  );
  function score(concept) {
    const title = titleOf(concept).toLowerCase();
    const isExact =
      title === wanted || title.endsWith(`.${wanted}`) || refOf(concept).toLowerCase() === wanted;
    const inTitle = terms.filter((term) => title.includes(term)).length / terms.length;
    return 8 * isExact + 4 * inTitle - 2 * (kindOf(concept).group === "test") - title.length / 100;
  }
  return allConcepts
    .filter((concept) => terms.every((term) => searchable[concept].includes(term)))
    .map((concept) => [score(concept), concept])
    .sort(([one], [other]) => other - one)
    .map(([, concept]) => concept);
}

function bindSearch(input, list) {
  let [shown, active] = [[], 0];

  function open(isOpen) {
    list.hidden = !isOpen;
    input.setAttribute("aria-expanded", isOpen);
  }
  function activate(place) {
    active = (place + shown.length) % shown.length;
    shown.forEach((_, at) => list.children[at].setAttribute("aria-selected", at === active));
    input.setAttribute("aria-activedescendant", `match-${active}`);
    list.children[active].scrollIntoView({ block: "nearest" });
  }
  function choose(concept) {
    input.value = "";
    open(false);
    location.hash = hrefFor({ ref: idOf(concept) });
  }
  function option(concept, at) {
    const name = nameElement(concept, "span.name");
    return el(
      "li",
      { role: "option", id: `match-${at}`, click: () => choose(concept) },
      card(concept, { name }),
    );
  }

  input.addEventListener("input", () => {
    const found = input.value.trim() ? search(input.value) : [];
    shown = found.slice(0, MAX_MATCHES);
    const rest = found.length - shown.length;
    const remark = rest
      ? `${figure(rest)} more. Add a word to narrow them.`
      : !found.length && "Nothing matches.";
    fill(
      list,
      shown.map(option),
      remark && el("li.empty", { role: "option", "aria-disabled": "true" }, remark),
    );
    open(Boolean(input.value.trim()));
    if (shown.length) activate(0);
  });
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") open(false);
    if (list.hidden || !shown.length || event.isComposing) return;
    if (event.key === "Enter") choose(shown[active]);
    if (step) {
      event.preventDefault();
      activate(active + step);
    }
  });
  input.addEventListener("blur", () => open(false));
  list.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the focus in the box
  addEventListener("keydown", (event) => {
    if (event.key === "/" && !event.target.matches("input, select")) {
      event.preventDefault();
      input.focus();
    }
  });
}
