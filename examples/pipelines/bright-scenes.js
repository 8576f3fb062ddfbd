// Keeps the scenes whose first frame is bright: fw deploy examples/pipelines/bright-scenes.js --layer ffmpeg --no-warmup
const { execFileSync } = require("node:child_process");

exports.main = ({ inputs, config }) => {
  const [{ url, skip }] = inputs.frames;
  const onePixel = ["-vf", `trim=start_frame=${skip},scale=1:1:flags=area,format=gray`, "-frames:v", "1"];
  const [brightness] = execFileSync("ffmpeg", ["-v", "error", "-i", url, ...onePixel, "-f", "rawvideo", "-"]);
  return { keep: brightness >= config.brightness };
};
