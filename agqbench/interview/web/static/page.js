// Comforts only: every page works without this file.
"use strict";

document.documentElement.classList.add("scripted");

// The second half of a double click can land on the next question, which nobody has read yet.
addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("button")) event.preventDefault();
});

// Going back must not show a question that has since been answered.
addEventListener("pageshow", (event) => {
  if (event.persisted) location.reload();
});

addEventListener("DOMContentLoaded", () => {
  const box = document.querySelector("input[type=text]");
  const slider = document.querySelector("input[type=range]");
  // On a touch screen, focus would cover the question with a keyboard.
  if (box && !matchMedia("(pointer: coarse)").matches) {
    box.focus({ preventScroll: true });
    box.setSelectionRange(box.value.length, box.value.length);
  }
  if (slider) link(slider, box);
});

function link(slider, box) {
  const toBox = () => {
    box.value = `${slider.value}%`;
    slider.classList.remove("unset");
  };
  const toSlider = () => {
    const percent = /^\s*(\d+(?:\.\d+)?)\s*%\s*$/.exec(box.value);
    slider.value = percent ? percent[1] : 50;
    slider.classList.toggle("unset", !percent);
  };
  slider.addEventListener("input", toBox);
  slider.addEventListener("click", toBox); // Choosing 50% moves nothing.
  box.addEventListener("input", toSlider);
  box.addEventListener("keydown", (event) => {
    const points = { ArrowUp: 5, ArrowDown: -5 }[event.key];
    if (!points) return;
    event.preventDefault();
    slider.valueAsNumber += points;
    toBox();
  });
  toSlider();
}
