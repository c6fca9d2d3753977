// Views describe elements, and `render` changes only what differs. An element that stays keeps its
// focus, scroll and selection. A string only ever becomes a text node.

const SVG = "http://www.w3.org/2000/svg";
const PROPERTIES = ["value", "checked"];
const NOT_ATTRIBUTES = new Set(["key", "island", ...PROPERTIES]);

/** An element's description. Only `h` makes one, so no API answer can pass for it. */
class Description {
  /** @param {string} tag @param {Props} props @param {Child[]} children */
  constructor(tag, props, children) {
    this.tag = tag;
    this.props = props;
    this.children = children;
  }
}

/** @typedef {{ node: Element | Text, wanted: VNode | string }} Mounted */
/** @type {WeakMap<Element, Map<string, Mounted>>} */
const mountedIn = new WeakMap();

/**
 * @param {string} selector A tag and its classes, as in "p.note.muted".
 * @param {Props | null} [props]
 * @param {Child[]} children
 * @returns {VNode}
 */
export function h(selector, props, ...children) {
  const [tag = "div", ...classes] = selector.split(".");
  const names = [...classes, props?.class].filter(Boolean).join(" ");
  return new Description(tag, { ...props, class: names || null }, children);
}

/** @param {Element} parent @param {Child[]} children */
export function render(parent, children) {
  const before = mountedIn.get(parent) ?? new Map();
  /** @type {Map<string, Mounted>} */
  const after = new Map();
  for (const [place, wanted] of flatten(children, "")) {
    let key = place;
    while (after.has(key)) key += "+";
    after.set(key, { node: update(parent, before.get(key), wanted), wanted });
  }
  for (const [key, { node }] of before) if (!after.has(key)) node.remove();
  let cursor = parent.firstChild;
  for (const { node } of after.values()) {
    // Moving an element would blur it, so its neighbours move instead.
    if (node === cursor || node.contains(document.activeElement)) cursor = node.nextSibling;
    else parent.insertBefore(node, cursor);
  }
  mountedIn.set(parent, after);
}

/**
 * A child with no key is known by its place, which a sibling that comes and goes does not shift.
 * @param {Child[]} children
 * @param {string} path
 * @returns {Generator<[string, VNode | string]>}
 */
function* flatten(children, path) {
  for (const [index, child] of children.entries()) {
    if (Array.isArray(child)) yield* flatten(child, `${path}${index}.`);
    else if (child === null || child === undefined || child === false || child === "") continue;
    else if (typeof child !== "object") yield [`${path}${index}`, String(child)];
    else if (!(child instanceof Description)) yield [`${path}${index}`, JSON.stringify(child)];
    else yield [`${path}${child.props.key ?? index} ${child.tag}`, child];
  }
}

/** @param {Element} parent @param {Mounted | undefined} old @param {VNode | string} wanted */
function update(parent, old, wanted) {
  if (old?.wanted === wanted) return old.node;
  if (typeof wanted === "string") {
    if (!old) return new Text(wanted);
    old.node.nodeValue = wanted;
    return old.node;
  }
  const element = old?.node instanceof Element ? old.node : create(parent, wanted.tag);
  const { props } = wanted;
  const had = typeof old?.wanted === "object" ? old.wanted.props : {};
  for (const name of Object.keys({ ...had, ...props })) {
    if (!NOT_ATTRIBUTES.has(name) && props[name] !== had[name]) set(element, name, props[name]);
  }
  if (props.island) props.island(element);
  else render(element, wanted.children);
  // After the children, since a select's value must name one of its options.
  for (const name of PROPERTIES) {
    if (name in props && Reflect.get(element, name) !== props[name]) {
      Reflect.set(element, name, props[name]);
    }
  }
  return element;
}

/** @param {Element} parent @param {string} tag */
function create(parent, tag) {
  const isSvg = tag === "svg" || parent.namespaceURI === SVG;
  return isSvg ? document.createElementNS(SVG, tag) : document.createElement(tag);
}

/** @param {Element} element @param {string} name @param {unknown} value */
function set(element, name, value) {
  if (name.startsWith("on")) Reflect.set(element, name, value);
  // The page's policy forbids a style attribute, and allows this.
  else if (name.startsWith("--")) Reflect.get(element, "style").setProperty(name, value);
  else if (value === null || value === undefined) element.removeAttribute(name);
  else if (typeof value === "boolean" && !name.startsWith("aria-")) {
    element.toggleAttribute(name, value);
  } else element.setAttribute(name, String(value));
}
