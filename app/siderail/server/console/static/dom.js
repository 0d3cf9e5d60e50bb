// Elements are built, never parsed from strings, so no text can become markup.

export const $ = (id) => document.getElementById(id);

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** `h("span.badge", {title: "..."}, "text", child)`. The attributes may be left out, and so are empty children. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  if (children[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(children.shift())) {
      if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
      else element.setAttribute(name, value);
    }
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of present(children)) element.append(child);
  return element;
}

const drawn = new WeakMap();

/** Fill an element only when its data has changed, so that focus and selection survive a refresh. */
export function draw(element, data, build) {
  const json = JSON.stringify(data);
  if (drawn.get(element) !== json) fill(element, build());
  drawn.set(element, json);
}

/** Set a text, and hide an element that has none. The same text is not announced twice. */
export function say(element, text) {
  if (element.textContent !== String(text || "")) element.textContent = text || "";
  element.hidden = !text;
}

export function offer(select, options) {
  const chosen = select.value;
  draw(select, options, () => options.map(([value, label]) => h("option", { value }, label)));
  if (select.value !== chosen && options.some(([value]) => value === chosen)) select.value = chosen;
}

export const empty = (title, ...help) => h("div.empty", h("strong", title), h("p", help));
export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, text);
