const {figures, colours, data} = JSON.parse(document.getElementById("content").textContent);
const axis = {
  gridcolor: "#eceef1", linecolor: "#c4c9d0", zerolinecolor: "#d5d9de", automargin: true, ticklabelstandoff: 3,
  title: {standoff: 10},
};
const template = {
  layout: {
    font: {family: getComputedStyle(document.body).fontFamily, size: 13, color: "#1f2630"},
    colorway: colours,
    margin: {l: 10, r: 10, t: 32, b: 10},
    hovermode: "closest",
    hoverlabel: {align: "left", namelength: -1, bgcolor: "white"},
    legend: {itemsizing: "constant"},
    xaxis: axis,
    yaxis: axis,
  },
};
const config = {
  responsive: true,
  displaylogo: false,
  showSendToCloud: false,
  modeBarButtonsToRemove: ["lasso2d", "select2d", "autoScale2d"],
  toImageButtonOptions: {scale: 3},
};

async function drawCharts() {
  const elements = document.querySelectorAll(".chart");
  // Heights come first, so that nothing moves while the reader scrolls.
  elements.forEach((element, index) => { element.style.height = `${figures[index].layout.height ?? 400}px`; });
  for (const [index, element] of elements.entries()) {
    await new Promise(next => setTimeout(next));
    const {height, ...layout} = figures[index].layout;
    await Plotly.newPlot(element, figures[index].data, {...layout, template}, config);
  }
}
