//! Each crate's files depend one way: there is no cycle among them, and none uses a later layer.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// The engine's layers, lowest first. A module belongs to the longest of these that its path begins with.
const ENGINE: &[&[&str]] = &[
    &["base"],
    &["rules"],
    &["world"],
    &["routing", "rules::v1::repricing", "rules::v1::scheduler"],
    &["agents::description", "agents::occupancy", "agents::state", "agents::store"],
    &["sync::delta", "sync::events"],
    &["agents", "rules::v1::hash", "rules::v1::settling"],
    &["congestion", "movement", "queries", "rules::v1::arbitration", "rules::v1::stuck"],
    &["persist"],
    &["simulation"],
    &["extras", "gpu", "persist::replay", "sync", "tuning"],
];

type ModulePath = Vec<String>;

/// What one file names.
#[derive(Default)]
struct Module {
    /// By name, the paths that it imports, as they are written.
    imports: BTreeMap<String, ModulePath>,
    /// The paths that it uses. What it only re-exports is not among them.
    paths: Vec<ModulePath>,
    /// Each paragraph's `mod` items.
    paragraphs: Vec<Vec<String>>,
}

struct Crate(BTreeMap<ModulePath, Module>);

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn segments(path: &str) -> ModulePath {
    path.split("::").filter(|it| !it.is_empty()).map(str::to_owned).collect()
}

/// The paths of a `use` tree, each with the name that it is given.
fn expand(tree: &str) -> Vec<(String, ModulePath)> {
    let (mut prefixes, mut leaves) = (vec![String::new()], Vec::new());
    for piece in tree.split_inclusive(['{', '}', ',']) {
        let text = prefixes.concat() + piece.trim_end_matches(['{', '}', ',']).trim();
        if piece.ends_with('{') {
            prefixes.push(text[prefixes.concat().len()..].to_owned());
        } else if text.ends_with(is_in_name) {
            let (path, alias) = text.split_once(" as ").unzip();
            let path = segments(path.unwrap_or(&text).trim_end_matches("::self"));
            leaves.push((alias.unwrap_or(path.last().unwrap()).to_owned(), path));
        }
        if piece.ends_with('}') {
            prefixes.pop();
        }
    }
    leaves
}

impl Module {
    /// Leaves out comments and tests.
    fn parse(text: &str) -> Module {
        let lines = text.lines().take_while(|&line| line != "mod tests {");
        let mut lines = lines.map(|line| line.split("//").next().unwrap().trim());
        let (mut module, mut code) = (Module { paragraphs: vec![Vec::new()], ..Module::default() }, String::new());
        while let Some(line) = lines.next() {
            let item = line.strip_prefix("pub").and_then(|rest| rest.split_once(' ')).map_or(line, |it| it.1);
            if let Some(start) = item.strip_prefix("use ") {
                let mut tree = start.to_owned();
                while !tree.ends_with(';') {
                    tree += lines.next().unwrap();
                }
                let imports = expand(tree.trim_end_matches(';'));
                module.paths.extend(imports.iter().filter(|_| item == line).map(|(_, path)| path.clone()));
                module.imports.extend(imports);
            } else if let Some(name) = item.strip_prefix("mod ").and_then(|it| it.strip_suffix(';')) {
                module.paragraphs.last_mut().unwrap().push(name.to_owned());
            } else if !line.starts_with("#[") && !module.paragraphs.last().unwrap().is_empty() {
                module.paragraphs.push(Vec::new());
            }
            if !item.starts_with("use ") && !item.starts_with("mod ") {
                code.extend([line.replace("pub(in crate::", "").as_str(), "\n"]);
            }
        }
        let paths = code.split(|letter| !is_in_name(letter) && letter != ':').map(|it| segments(it.trim_matches(':')));
        let is_named =
            |path: &ModulePath| path.len() > 1 || path.first().is_some_and(|it| it.starts_with(char::is_uppercase));
        module.paths.extend(paths.filter(is_named));
        module
    }
}

impl Crate {
    fn read(root_file: &str) -> Crate {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(root_file);
        let (mut modules, mut unread) = (BTreeMap::new(), vec![(Vec::new(), root.clone())]);
        while let Some((path, file)) = unread.pop() {
            let module = Module::parse(&fs::read_to_string(&file).unwrap());
            let is_index = file == root || file.ends_with("mod.rs");
            let folder = if is_index { file.with_file_name("") } else { file.with_extension("") };
            for name in module.paragraphs.iter().flatten().filter(|&name| name != "tests") {
                let files = [folder.join(name).with_extension("rs"), folder.join(name).join("mod.rs")];
                let child = [path.clone(), vec![name.clone()]].concat();
                unread.extend(files.into_iter().find(|file| file.exists()).map(|file| (child, file)));
            }
            modules.insert(path, module);
        }
        Crate(modules)
    }

    /// The module that defines what `path` names in the module `at`, or `at` itself for something of another crate.
    fn resolve(&self, mut at: ModulePath, path: &[String]) -> ModulePath {
        for (index, segment) in path.iter().enumerate() {
            let child = [at.clone(), vec![segment.clone()]].concat();
            match (segment.as_str(), self.0[&at].imports.get(segment)) {
                ("crate", _) => at.clear(),
                ("super", _) => drop(at.pop()),
                _ if self.0.contains_key(&child) => at = child,
                (_, Some(import)) if import[0] != *segment => {
                    return self.resolve(at, &[import, &path[index + 1..]].concat());
                }
                _ => break,
            }
        }
        at
    }

    fn uses(&self) -> BTreeMap<String, BTreeSet<String>> {
        let used = |(at, module): (&ModulePath, &Module)| {
            let others = module.paths.iter().map(|path| self.resolve(at.clone(), path));
            // The root only lists modules, and passes on other crates.
            let others = others.filter(|other| other != at && !other.is_empty());
            (at.join("::"), others.map(|other| other.join("::")).collect())
        };
        self.0.iter().filter(|(path, _)| !path.is_empty()).map(used).collect()
    }
}

/// A shortest cycle through `start`, if there is one.
fn cycle<'a>(uses: &'a BTreeMap<String, BTreeSet<String>>, start: &'a str) -> Option<Vec<&'a str>> {
    let (mut ways, mut seen) = (std::collections::VecDeque::from([vec![start]]), BTreeSet::new());
    while let Some(way) = ways.pop_front() {
        if way.len() > 1 && way.last() == Some(&start) {
            return Some(way);
        }
        let onward = uses[*way.last().unwrap()].iter().filter(|&next| next.as_str() >= start && seen.insert(next));
        ways.extend(onward.map(|next| [&way[..], &[next]].concat()));
    }
    None
}

/// Without `layers`, they are the paragraphs of `mod` items in the root file. One module is known to use another, which
/// shows that the files were understood.
fn assert_layered(root_file: &str, layers: Option<&[&[&str]]>, (known_user, known_used): (&str, &str)) {
    let source = Crate::read(root_file);
    let layers: Vec<Vec<String>> = match layers {
        Some(layers) => layers.iter().map(|layer| layer.iter().map(|&name| name.to_owned()).collect()).collect(),
        None => source.0[&Vec::new()].paragraphs.clone(),
    };
    let layer = |module: &str| {
        let folders = layers.iter().enumerate().flat_map(|(layer, names)| names.iter().map(move |it| (it, layer)));
        let around = folders.filter(|(folder, _)| segments(module).starts_with(&segments(folder)));
        around.max().unwrap_or_else(|| panic!("{module} is in no layer")).1
    };
    let uses = source.uses();
    let is_known = |(user, used): (&String, &BTreeSet<String>)| {
        user.starts_with(known_user) && used.iter().any(|it| it.starts_with(known_used))
    };
    assert!(uses.iter().any(is_known) && layer(known_used) < layer(known_user), "{root_file} was misread");

    let mut faults = Vec::new();
    for (user, used) in &uses {
        let later = used.iter().filter(|other| layer(other) > layer(user));
        faults.extend(later.map(|other| format!("{user} uses {other}, of a later layer")));
        faults.extend(cycle(&uses, user).map(|cycle| cycle.join(" -> ")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_engine_is_layered() {
    assert_layered("engine/src/lib.rs", Some(ENGINE), ("simulation", "persist::state"));
}

#[test]
fn the_shaders_are_layered() {
    assert_layered("shaders/src/lib.rs", None, ("sort", "task"));
}

#[test]
fn the_jobs_are_layered() {
    assert_layered("jobs/src/lib.rs", None, ("graph", "tasks"));
}

#[test]
fn the_program_is_layered() {
    assert_layered("tools/src/main.rs", None, ("replay", "run"));
}
