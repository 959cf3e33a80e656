// Keyboard shortcuts. Every page works without them.
//
// A key presses the element whose data-key names it, looking first in the row
// that has the focus. j and k move between the elements marked data-row.
"use strict";

const toggle = document.getElementById("keys-on");
const enabled = () => localStorage.getItem("keys") !== "off";
if (toggle) {
	toggle.checked = enabled();
	toggle.addEventListener("change", () => localStorage.setItem("keys", toggle.checked ? "on" : "off"));
}

function move(row, step) {
	const rows = [...document.querySelectorAll("[data-row]")];
	const next = rows[row ? rows.indexOf(row) + step : 0];
	next?.querySelector("a").focus();
}

function press(row, key) {
	const selector = `[data-key="${CSS.escape(key)}"]`;
	const target = row?.querySelector(selector) ??
		[...document.querySelectorAll(selector)].find((element) => !element.closest("[data-row]"));
	if (target?.matches("textarea, input[type=search]")) {
		target.focus();
	} else {
		target?.click();
	}
	return Boolean(target);
}

document.addEventListener("keydown", (event) => {
	if (event.ctrlKey || event.metaKey || event.altKey || !enabled()) {
		return;
	}
	if (event.target.matches("textarea, select, input:not([type=checkbox], [type=radio])")) {
		if (event.key === "Escape") {
			event.preventDefault();
			event.target.blur();
		}
		return;
	}
	const row = event.target.closest("[data-row]");
	if (event.key === "j" || event.key === "k") {
		move(row, event.key === "j" ? 1 : -1);
	} else if (!event.repeat && press(row, event.key)) { // a held key must not label row after row
		event.preventDefault();
	}
});
