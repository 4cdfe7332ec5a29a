// All of a page's state is in its address, after the #, so that any view can be shared.

const CARRIED = ["bundle", "theme", "ref"]; // from page to page

function readAddress() {
  const decode = (text) => {
    try {
      return decodeURIComponent(text);
    } catch {
      return text; // typed by hand, with a bare %
    }
  };
  const pairs = location.hash
    .slice(1)
    .split("&")
    .map((pair) => /^([^=]+)=(.*)$/.exec(pair));
  return Object.fromEntries(pairs.filter(Boolean).map(([, key, value]) => [key, decode(value)]));
}

let address = readAddress();

function hashOf(settings) {
  const pairs = Object.entries(settings).filter(([, value]) => value != null);
  const encode = (value) => encodeURIComponent(value).replace(/%2F|%3A/g, decodeURIComponent);
  return `#${pairs.map(([key, value]) => `${key}=${encode(value)}`).join("&")}`;
}

/** The address with these changes, where null removes a key. Another page gets only what is carried. */
function hrefFor(changes, page = "") {
  const kept = Object.entries(address).filter(([key]) => !page || CARRIED.includes(key));
  return page + hashOf({ ...Object.fromEntries(kept), ...changes });
}

/** Change a setting, without a step in the history. */
function adjust(changes) {
  history.replaceState(null, "", hrefFor(changes));
  dispatchEvent(new Event("hashchange"));
}

/** Tie the inputs that have a `name` to the address. */
function bindControls(form) {
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", ({ target }) => {
    if (target.name && target.value !== "" && target.validity.valid) adjust({ [target.name]: target.value });
  });
}

/** The whole number that the address gives for a control, else `usual`. The control then shows it. */
function setting(name, usual) {
  const input = document.querySelector(`[name=${name}]`);
  const value = /^\d{1,9}$/.test(address[name]) && +address[name] >= +input.min ? +address[name] : usual;
  if (input.type === "range" && value > +input.max) input.max = value;
  if (input.value !== String(value)) input.value = value;
  input.closest("label").querySelector("output")?.replaceChildren(figure(value));
  return value;
}

/** Fill a menu, and give its value: as the address says, else `usual`, else the first. */
function menu(name, values, usual = values[0]) {
  const select = document.querySelector(`[name=${name}]`);
  if (!select.length)
    fill(
      select,
      values.map((value) => el("option", { value }, value)),
    );
  return (select.value = values.includes(address[name]) ? address[name] : usual);
}
