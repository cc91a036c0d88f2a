// Each explorer's main slider, which picks among pictures that were drawn in advance.
const MILLISECONDS_PER_STOP = 250;

for (const controls of document.querySelectorAll(".explorer .controls")) {
  const stops = JSON.parse(controls.dataset.stops);
  const picture = controls.closest(".explorer").querySelector("img");
  const slider = controls.querySelector("input");
  const readout = controls.querySelector("output");
  const button = controls.querySelector("button");
  const last = stops.length - 1;
  let timer = null;
  let moved = false;

  const show = (stop) => {
    // The first move fetches the other frames, so that the next ones need no wait.
    if (!moved) stops.forEach(([, path]) => (new Image().src = path));
    moved = true;
    slider.value = stop;
    [readout.value, picture.src] = stops[stop];
    slider.ariaValueText = readout.value;
  };
  const pause = () => {
    clearInterval(timer);
    timer = null;
    button.textContent = "Play";
  };
  const advance = () => {
    show(slider.valueAsNumber + 1);
    if (slider.valueAsNumber === last) pause();
  };
  const play = () => {
    if (!moved || slider.valueAsNumber === last) show(0);
    if (last === 0) return;
    timer = setInterval(advance, MILLISECONDS_PER_STOP);
    button.textContent = "Pause";
  };

  slider.addEventListener("input", () => {
    pause();
    show(slider.valueAsNumber);
  });
  button.addEventListener("click", () => (timer ? pause() : play()));
  slider.ariaValueText = readout.value;
  controls.hidden = false;
}

// The table of contents stands open where site.css has room for it beside the text.
const roomy = matchMedia("(min-width: 75rem)");
const contents = document.querySelector(".contents");
if (contents) {
  contents.open = roomy.matches;
  roomy.addEventListener("change", () => (contents.open = roomy.matches));
}
