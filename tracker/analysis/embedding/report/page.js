// Draws each map, with its menus and the card that shows the worm. Users' text goes in only as text nodes,
// or through `plain`, because Plotly reads tags.
const plain = text => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const byName = new Intl.Collator(undefined, {numeric: true}).compare;
const axesOf = places => Object.fromEntries(["x", "y", "z"].map((axis, i) => [axis, places.map(place => place[i])]));
const nameOf = animal => `${animal.strain} ${animal.worm_id}`.trim();
const isSame = (one, other) => one.strain === other.strain && one.worm_id === other.worm_id;

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

document.head.append(element("style", {}, `
  .menus { display: flex; flex-wrap: wrap; gap: 8px 28px; margin: 8px 0; font-size: 14px; }
  .menus select { margin-left: 8px; padding: 3px 6px; max-width: 22em; font: inherit; }
  .card { position: absolute; z-index: 1500; top: 96px; left: 18px; width: 258px; padding: 8px; font-size: 13px;
          background: white; border: 1px solid var(--line); border-radius: 8px; pointer-events: none; }
  .card div { overflow: hidden; white-space: nowrap; text-overflow: ellipsis; }
  .card .pictures { text-align: center; }
`));

function menu(label, choices) {
  const select = element("select", {}, ...choices.map(choice => new Option(choice)));
  return [element("label", {}, label, select), select];
}

function colouringsOf(map) {
  const recordings = map.recording.map(number => data.recordings[number]);
  return [
    {name: "Strain", values: recordings.map(one => one.strain || null), isText: true},
    // Ages such as "L4" are no number of days.
    recordings.some(one => one.days !== null)
      ? {name: "Age (days)", values: recordings.map(one => one.days)}
      : {name: "Age", values: recordings.map(one => one.age.trim() || null), isText: true},
    ...data.measures.map((name, i) => ({name, values: map.measures[i]})),
  ];
}

function dots(map, points, name, marker, more = {}) {
  return {
    type: "scatter3d", mode: "markers", name: plain(name), hoverinfo: "none", customdata: points,
    marker: {size: map.places.length > 300 ? 2.5 : 5, ...marker}, ...axesOf(points.map(i => map.places[i])), ...more,
  };
}

function coloured(map, points, {name, values, isText}) {
  const known = points.filter(i => values[i] !== null);
  const missing = dots(map, points.filter(i => values[i] === null), "no value", {color: data.grey});
  if (isText) {
    const names = [...new Set(values.filter(value => value !== null))].sort(byName);
    const ofName = (text, n) =>
      dots(map, known.filter(i => values[i] === text), text.slice(0, 40), {color: colours[n % colours.length]});
    return [...names.map(ofName), missing];
  }
  // A few wild values must not use up the scale.
  const sorted = values.filter(value => value !== null).sort((a, b) => a - b);
  const [cmin, cmax] = [0.01, 0.99].map(share => sorted[Math.floor(share * sorted.length)]);
  const colorbar = {title: {text: name, side: "right"}, thickness: 14, len: 0.6, outlinewidth: 0};
  const marker = {color: known.map(i => values[i]), colorscale: "Viridis", cmin, cmax, colorbar};
  return [dots(map, known, name, marker, {showlegend: false}), missing];
}

function path(life, isAlone) {
  return {
    type: "scatter3d", mode: isAlone ? "lines+markers+text" : "lines+markers", showlegend: false,
    ...axesOf(life.places), text: life.days.map(days => `day ${days}`), hoverinfo: "text",
    hovertext: life.days.map(days => `${plain(nameOf(life))}, day ${days}`),
    line: {color: "#1f2630", width: isAlone ? 6 : 3}, marker: {color: "#1f2630", size: 4, symbol: "diamond"},
  };
}

function cardOf(map, point, colouring) {
  const recording = data.recordings[map.recording[point]];
  const pictures = map.pictures[point].map(png => element("img", {src: `data:image/png;base64,${png}`}));
  const lines = [
    pictures.length > 1 ? "Steps 1, 6 and 12" : "",
    [nameOf(recording), recording.age].filter(Boolean).join(", "),
    recording.file,
    `${pictures.length > 1 ? "From frame" : "Frame"} ${map.frame[point]}, at ${map.time_s[point]} s`,
    colouring.isText ? "" : `${colouring.name}: ${colouring.values[point] ?? "no value"}`,
  ];
  return [element("div", {className: "pictures"}, ...pictures), ...lines.map(line => element("div", {}, line))];
}

function explorer(chart, map) {
  const colourings = colouringsOf(map);
  const [colourLabel, colourMenu] = menu("Colour by", colourings.map(colouring => colouring.name));
  const [lifeLabel, lifeMenu] = menu("Link across days", ["No animal", "All animals", ...map.lives.map(nameOf)]);
  const card = element("div", {className: "card", hidden: true});
  lifeMenu.disabled = !map.lives.length;
  lifeLabel.title = "For animals with one strain and id, recorded at several ages such as 'day 3'";
  chart.parentElement.style.position = "relative";
  chart.before(element("div", {className: "menus"}, colourLabel, lifeLabel), card);

  function draw() {
    const alone = map.lives[lifeMenu.selectedIndex - 2];
    const isChosen = i => !alone || isSame(data.recordings[map.recording[i]], alone);
    const points = [...map.places.keys()];
    const lives = alone ? [alone] : lifeMenu.selectedIndex ? map.lives : [];
    const traces = [
      ...coloured(map, points.filter(isChosen), colourings[colourMenu.selectedIndex]),
      dots(map, points.filter(i => !isChosen(i)), "other animals", {color: data.grey, size: 1.2}),
      ...lives.map(life => path(life, Boolean(alone))),
    ];
    card.hidden = true;
    const layout = {...chart.layout, showlegend: true, uirevision: "kept"};
    return Plotly.react(chart, traces.filter(trace => trace.x.length), layout);
  }

  colourMenu.onchange = lifeMenu.onchange = draw;
  chart.on("plotly_hover", ({points: [{customdata: point}]}) => {
    card.hidden = point === undefined;
    if (!card.hidden) card.replaceChildren(...cardOf(map, point, colourings[colourMenu.selectedIndex]));
  });
  chart.onmouseleave = () => { card.hidden = true; };
  return draw();
}

return Promise.all(Object.entries(data.maps).map(([name, map]) => explorer(document.getElementById(name), map)));
