//! Runs the examples and the programs that test.

use std::fs;
use std::sync::LazyLock;

use crate::build_folder::{BuildFolder, output};
use crate::{here, sweep};

const SCRIPT: &str = "../adapter-tests/script.txt";

static ENDING: LazyLock<String> = LazyLock::new(|| {
    let ending = throng_adapter_tests::script::play_plain();
    format!("{:016x} {}\n", ending.state_hash, ending.arrivals)
});

fn c() -> Option<BuildFolder> {
    BuildFolder::with("cc", ("probe.c", "int main(void) {}"))
}

fn entt() -> Option<BuildFolder> {
    BuildFolder::with("c++", ("probe.cpp", "#include <entt/config/version.h>\nint main() {}"))
}

#[test]
fn the_c_example_runs() {
    let Some(build_folder) = c() else { return };
    assert_eq!(build_folder.run("examples/couriers.c", &[]).matches("has arrived").count(), 5);
}

#[test]
fn a_program_of_the_first_release_keeps_its_compatibility() {
    let Some(build_folder) = c() else { return };
    build_folder.run("tests/programs/compatibility.c", &[]);
}

#[test]
fn no_struct_has_hidden_padding() {
    let Some(build_folder) = c() else { return };
    output(build_folder.command("cc").args(["-fsyntax-only", "-Wpadded", "-Werror"]).arg(here("include/throng.h")));
}

#[test]
fn every_call_does_what_it_says() {
    let Some(build_folder) = c() else { return };
    let fault = build_folder.run("tests/programs/calls.c", &[]);
    if cfg!(feature = "gpu") && std::env::var_os("THRONG_REQUIRE_GPU").is_some() {
        assert_eq!(fault, "the GPU device was lost\n");
    }
}

#[test]
fn groups_form_up_and_fight_and_packets_are_inspected() {
    let Some(build_folder) = c() else { return };
    build_folder.run("tests/programs/battle.c", &[]);
}

#[test]
fn a_colony_finds_its_rooms_and_deals_out_its_jobs() {
    let Some(build_folder) = c() else { return };
    build_folder.run("tests/programs/colony.c", &[]);
}

#[test]
fn bad_arguments_are_errors() {
    let Some(build_folder) = c() else { return };
    let calls = sweep::bad_calls(&fs::read_to_string(here("include/throng.h")).unwrap());
    assert!(calls.lines().count() > 300, "{calls}");
    fs::write(build_folder.path("sweep.inc"), calls).unwrap();
    build_folder.run("tests/programs/misuse.c", &[]);
}

#[test]
fn the_script_ends_in_c_as_in_rust() {
    let Some(build_folder) = c() else { return };
    assert_eq!(build_folder.run("tests/programs/script.c", &[&here(SCRIPT)]), *ENDING);
}

#[test]
fn no_thread_outlives_the_last_handle_so_the_library_can_be_unloaded() {
    let Some(build_folder) = c() else { return };
    let mut compile = build_folder.command("cc");
    compile.args(["-Wall", "-Werror", "-rdynamic", "-o", "unload", "-I"]).arg(here("include"));
    output(compile.arg(here("tests/programs/unload.c")).args(["-ldl", "-lpthread"]));
    output(&mut build_folder.command(build_folder.path("unload")));
}

#[test]
fn the_entt_example_runs() {
    let Some(build_folder) = entt() else { return };
    assert_eq!(build_folder.run("examples/entt_couriers.cpp", &[]).matches("goes home").count(), 5);
}

#[test]
fn entt_follows_the_rules_and_ends_the_script_as_rust_does_in_any_order() {
    let Some(build_folder) = entt() else { return };
    assert_eq!(build_folder.run("tests/programs/entt.cpp", &[&here(SCRIPT)]), ENDING.repeat(3));
}

#[test]
fn the_snippets_of_the_manual_run() {
    let Some(build_folder) = entt() else { return };
    let page = fs::read_to_string(here("../../../docs/c.md")).unwrap();
    let run = |language: &str, header: &str, before: &str| {
        let snippet = page.split_once(&format!("```{language}\n")).unwrap().1.split_once("```").unwrap().0;
        let source = build_folder.path(&format!("snippet.{language}"));
        fs::write(
            &source,
            format!("#include <stdio.h>\n#include <{header}>\nint main(void) {{ {before}\n{snippet} }}"),
        )
        .unwrap();
        build_folder.run(source.to_str().unwrap(), &[])
    };
    assert_eq!(run("c", "throng.h", ""), "");
    assert!(run("cpp", "throng_entt.hpp", "ThrongOptions options{sizeof options, 16, 16};").starts_with("1."));
}
