//! Each crate's modules depend one way, in the layers that its root file lists.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// A file or a whole folder, without comments or tests.
fn code(path: &Path) -> String {
    if let Ok(entries) = fs::read_dir(path) {
        return entries.map(|entry| code(&entry.unwrap().path())).collect();
    }
    let text = fs::read_to_string(path).unwrap();
    let lines = text.lines().take_while(|&line| line != "mod tests {");
    lines.filter(|line| !line.trim_start().starts_with("//")).flat_map(|line| [line, "\n"]).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
}

/// The names that `code` takes from the crate's root.
fn imports(code: &str) -> impl Iterator<Item = &str> {
    code.split("crate::").skip(1).flat_map(|path| match path.strip_prefix('{') {
        Some(list) => words(list.split(';').next().unwrap()).collect(),
        None => Vec::from_iter(words(path).next()),
    })
}

/// Asserts that no module uses a later layer, and that there is no cycle. One module is known to use another of an
/// earlier layer, which shows that the files were understood.
fn assert_layered(root_file: &str, (known_user, known_used): (&str, &str)) {
    let root_path = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(root_file);
    let root = code(&root_path);
    let (mut layers, mut owners) = (BTreeMap::new(), BTreeMap::new());
    for (layer, paragraph) in root.split("\n\n").enumerate() {
        for item in paragraph.split(';') {
            match words(item).skip_while(|word| !["mod", "use"].contains(word)).collect::<Vec<_>>()[..] {
                ["mod", module] => {
                    layers.insert(module, layer);
                    owners.insert(module, module);
                }
                ["use", mut module, ref names @ ..] if layers.contains_key(module) => {
                    for &name in names {
                        // One list may take from several modules.
                        if layers.contains_key(name) {
                            module = name;
                        }
                        owners.insert(name, module);
                    }
                }
                _ => {}
            }
        }
    }
    let mut uses = BTreeMap::new();
    for (&module, layer) in &layers {
        let folder = root_path.with_file_name(module);
        let code = code(&if folder.is_dir() { folder } else { folder.with_extension("rs") });
        let used = imports(&code).filter_map(|name| owners.get(name).copied());
        let used: BTreeSet<_> = used.filter(|&other| other != module).collect();
        used.iter().for_each(|other| assert!(layers[other] <= *layer, "{module} uses {other}, of a later layer"));
        uses.insert(module, used);
    }
    assert!(
        layers[known_used] < layers[known_user] && uses[known_user].contains(known_used),
        "{root_file} was misread"
    );

    while let Some((&leaf, _)) = uses.iter().find(|(_, used)| used.iter().all(|other| !uses.contains_key(other))) {
        uses.remove(leaf);
    }
    assert!(uses.is_empty(), "there is a cycle among {:?}", uses.keys());
}

#[test]
fn the_engine_is_layered() {
    assert_layered("engine/src/lib.rs", ("simulation", "state"));
}

#[test]
fn the_shaders_are_layered() {
    assert_layered("shaders/src/lib.rs", ("sort", "task"));
}

#[test]
fn the_jobs_are_layered() {
    assert_layered("jobs/src/lib.rs", ("graph", "tasks"));
}

#[test]
fn the_program_is_layered() {
    assert_layered("tools/src/main.rs", ("replay", "run"));
}
