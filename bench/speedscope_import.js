// speedscope_import.js PACKAGE FILE: loads a profile with speedscope's own importer, and prints its total weight.
// The package has only the page's bundle, which is run up to where it would load the importer.
const fs = require("fs"), [folder, path] = process.argv.slice(2), release = `${folder}/dist/release`;
const bundle = fs.readFileSync(`${release}/${fs.readdirSync(release).find(name => /^speedscope-.*\.js$/.test(name))}`, "utf8");
const exported = bundle.match(/\((\w+),\{importFromFileSystemDirectoryEntry:/)[1];
const loading = new RegExp(`var \\w+=(Promise\\.resolve\\(\\)\\.then\\(\\(\\)=>\\(\\w+\\(\\),${exported}\\)\\));`);
const anything = new Proxy(function () {}, {
  get: (_, key) => key === Symbol.toPrimitive ? () => "" : anything, apply: () => anything, construct: () => anything });
const page = { window: anything, document: anything, navigator: anything, localStorage: anything, location: anything };
new Function(...Object.keys(page), "done", bundle.replace(loading, "return $1.then(done);"))(...Object.values(page), async importer => {
  const group = await importer.importProfileGroupFromText(path, fs.readFileSync(path, "utf8"));
  console.log(group.profiles.reduce((sum, profile) => sum + profile.getTotalNonIdleWeight(), 0));
});
