// A visit to the page of examples/transpose.cu.
visit(() => {
  const seeChoice = (label) => see(label, ".kernels .chosen .name", ".source .chosen .line", ".verdict");
  seeChoice("at first");
  click(find(".finding", "bank conflict"));
  seeChoice("finding");
  click(find(".split button", "global store"));
  seeChoice("access");
  press(find(".source tr", "tile[y + row][x] ="), "Enter");
  see("line", ".source .chosen .line");
  press(find(".kernels tr", "transpose_padded"), " ");
  see("kernel", ".kernels .chosen .name");

  click(find("button", "Fit")); // draws the timeline, without waiting for the first frame
  const [place] = placesOf("transpose_naive");
  point("pointermove", place);
  see("pointing", ".readout");
  point("pointerdown", place);
  point("click", place);
  see("timeline", ".kernels .chosen .name");

  const naive = placesOf("transpose_naive").length, tiled = () => placesOf("transpose_tiled");
  point("dblclick", tiled()[2]);
  seen.push(`fitted: ${placesOf("transpose_naive").length} places for the naive kernel`);
  const [[start]] = tiled();
  point("pointerdown", [300, 0]);
  point("pointermove", [500, 0], { buttons: 1 });
  seen.push(`dragged: by ${100 * Math.round((tiled()[0][0] - start) / 100)}`);
  click(find("button", "Fit"));
  seen.push(`whole again: ${placesOf("transpose_naive").length === naive}`);

  click(find("button", "This CPU"));
  see("clock", "section:last-child .heading");
});
