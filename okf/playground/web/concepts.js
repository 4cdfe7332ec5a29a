// The chosen bundle's facts. A concept is its number; okf/playground/facts.py describes the rows.

const bundleNames = JSON.parse(byId("names").textContent);
const chosenBundle = () => (Object.hasOwn(bundleNames, address.bundle) ? parseInt(address.bundle) || 0 : 0);
const bundleNumber = chosenBundle();
const facts = JSON.parse(document.querySelectorAll("script.facts")[bundleNumber].textContent);
const { kinds, places, rows: conceptRows } = facts.concepts;
const { defaults } = facts.about;
const allConcepts = Array.from(conceptRows.keys());

const kindOf = (concept) => kinds[conceptRows[concept][0]];
const typeOf = (concept) => kindOf(concept).type;
const folderOf = (concept) => places[conceptRows[concept][1]];
const titleOf = (concept) => conceptRows[concept][2];
const descriptionOf = (concept) => conceptRows[concept][3] ?? "";
const isCode = (concept) => conceptRows[concept][5] != null;
const isCatalog = (concept) => typeOf(concept) === "Catalog";
const pathOf = (concept) => (isCode(concept) ? places[conceptRows[concept][5]] : "");
const symbolOf = (concept) => (isCode(concept) ? (conceptRows[concept][6] ?? titleOf(concept)) : "");
const nameOf = (concept) => conceptRows[concept][4] ?? titleOf(concept);
const idOf = (concept) => (folderOf(concept) ? `${folderOf(concept)}/${nameOf(concept)}` : nameOf(concept));

/** What to type to name a concept. */
function refOf(concept) {
  return symbolOf(concept) ? `${pathOf(concept)}::${symbolOf(concept)}` : pathOf(concept) || idOf(concept);
}

/** The concept with this id, path or code reference, or the only one with this title. Else null. */
function findConcept(text) {
  const id = text.replace(/^\//, "");
  const mayBeMeant = (concept) => [nameOf, symbolOf, titleOf].some((part) => text.includes(part(concept)));
  const candidates = allConcepts.filter(mayBeMeant); // spares spelling out every id
  for (const [wanted, spell] of [
    [id, idOf],
    [id.replace(/\.md$/, ""), idOf],
    [text, refOf],
    [text, titleOf],
  ]) {
    const found = candidates.filter((concept) => spell(concept) === wanted);
    if (found.length === 1) return found[0];
  }
  return null;
}

function best(concepts, worth) {
  let [found, most] = [null, -Infinity];
  for (const concept of concepts) {
    const score = worth(concept);
    if (score > most) [found, most] = [concept, score];
  }
  return found;
}
