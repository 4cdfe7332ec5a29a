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

/** The address with these changes, where null removes a key. Another page gets only what is carried. */
function hrefFor(changes, page = "") {
  const kept = Object.entries(address).filter(([key]) => !page || CARRIED.includes(key));
  const pairs = Object.entries({ ...Object.fromEntries(kept), ...changes }).filter(
    ([, value]) => value != null,
  );
  const encode = (value) => encodeURIComponent(value).replace(/%2F|%3A/g, decodeURIComponent);
  return `${page}#${pairs.map(([key, value]) => `${key}=${encode(value)}`).join("&")}`;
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
