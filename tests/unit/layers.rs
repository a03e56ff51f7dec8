//! The shape that `docs/architecture.md` gives the source.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use syn::{Item, UseTree, visit::Visit};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// From the crate's root, as in `["k8s", "client", "Client"]`.
type Name = Vec<String>;

/// One file, less its tests.
#[derive(Default)]
struct Module {
    name: Name,
    imports: Vec<Name>,
    /// By the name that it gives them.
    reexports: BTreeMap<String, Name>,
    /// The names of the functions, methods, constants and types that it uses.
    words: BTreeSet<String>,
}

impl Module {
    /// `None` for a path into another crate, or one that starts with an imported name.
    fn resolve(&self, path: &[String]) -> Option<Name> {
        let ups = path.iter().take_while(|part| *part == "super").count();
        match path.first()?.as_str() {
            "crate" => Some(path[1..].into()),
            "self" => Some([&self.name, &path[1..]].concat()),
            "super" => Some([&self.name[..self.name.len() - ups], &path[ups..]].concat()),
            _ => None,
        }
    }
}

fn paths_in(tree: &UseTree) -> Vec<Name> {
    match tree {
        UseTree::Path(path) => {
            paths_in(&path.tree).into_iter().map(|rest| [vec![path.ident.to_string()], rest].concat()).collect()
        }
        UseTree::Group(group) => group.items.iter().flat_map(paths_in).collect(),
        UseTree::Name(name) => vec![vec![name.ident.to_string()]],
        UseTree::Rename(name) => vec![vec![name.ident.to_string()]],
        UseTree::Glob(_) => vec![Vec::new()],
    }
}

impl Visit<'_> for Module {
    fn visit_item(&mut self, item: &Item) {
        match item {
            Item::Mod(_) => {}
            Item::Use(item) => {
                for path in Vec::from_iter(paths_in(&item.tree).iter().filter_map(|path| self.resolve(path))) {
                    if !matches!(item.vis, syn::Visibility::Inherited) {
                        self.reexports.insert(path.last().unwrap().clone(), path.clone());
                    }
                    self.imports.push(path);
                }
            }
            _ => syn::visit::visit_item(self, item),
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let parts = Vec::from_iter(path.segments.iter().map(|segment| segment.ident.to_string()));
        if parts.len() > 1 {
            self.imports.extend(self.resolve(&parts));
        }
        syn::visit::visit_path(self, path);
    }

    fn visit_ident(&mut self, ident: &syn::Ident) {
        self.words.insert(ident.to_string());
    }
}

fn modules_in(folder: &Path, parent: &[String]) -> Vec<Module> {
    let mut modules = Vec::new();
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let stem = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let name = if stem == "mod" { parent.into() } else { [parent, std::slice::from_ref(&stem)].concat() };
        if path.is_dir() {
            modules.extend(modules_in(&path, &name));
        } else if !["lib", "main", "tests"].contains(&stem.as_str()) {
            let mut module = Module { name, ..Module::default() };
            module.visit_file(&syn::parse_file(&std::fs::read_to_string(&path).unwrap()).unwrap());
            modules.push(module);
        }
    }
    modules
}

fn modules() -> Vec<Module> {
    modules_in(&Path::new(ROOT).join("src"), &[])
}

/// The file that defines an item, whichever others pass it on.
fn home<'a>(item: &[String], modules: &'a [Module]) -> &'a Module {
    let module = modules.iter().filter(|it| item.starts_with(&it.name)).max_by_key(|it| it.name.len()).unwrap();
    match item.get(module.name.len()).and_then(|name| module.reexports.get(name)) {
        Some(original) => home(original, modules),
        None => module,
    }
}

#[test]
fn imports_point_down_the_table_of_layers() {
    let page = std::fs::read_to_string(Path::new(ROOT).join("docs/architecture.md")).unwrap();
    let rows = page.lines().skip_while(|line| !line.starts_with("| Modules")).take_while(|line| line.starts_with('|'));
    let order = Vec::from_iter(rows.flat_map(|row| row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2)));
    let place = |name: &Name| order.iter().position(|listed| *listed == name[0]).unwrap_or_else(|| panic!("{name:?}"));
    for module in modules() {
        for import in &module.imports {
            assert!(place(import) >= place(&module.name), "{:?} imports {import:?}", module.name);
        }
    }
}

/// A folder's own `mod.rs` is left aside: it holds what its files share, and puts them together.
#[test]
fn no_files_of_a_folder_import_each_other_in_a_circle() {
    let modules = modules();
    let mut imports = BTreeSet::<(&[String], &[String])>::new();
    for module in &modules {
        for other in module.imports.iter().map(|import| home(import, &modules)) {
            if let Some(fork) = module.name.iter().zip(&other.name).position(|(own, its)| own != its) {
                imports.insert((&module.name[..=fork], &other.name[..=fork]));
            }
        }
    }
    assert!(imports.len() > 500, "only {} imports were found", imports.len());
    // An import that none leads to, or that leads to no other, is in no circle.
    loop {
        let before = imports.clone();
        imports.retain(|(from, to)| before.iter().any(|it| it.1 == *from) && before.iter().any(|it| it.0 == *to));
        if imports == before {
            break;
        }
    }
    assert_eq!(imports, BTreeSet::new());
}

#[test]
fn only_its_own_module_and_the_config_name_a_platform() {
    for module in modules().iter().filter(|module| !["platforms", "config"].contains(&module.name[0].as_str())) {
        for import in module.imports.iter().map(|import| import.join("::")) {
            let named = ["platforms::local", "platforms::ssh", "config::install::LOCAL", "config::install::SSH"];
            assert!(!named.iter().any(|name| import.starts_with(name)), "{:?} imports {import}", module.name);
        }
        let asks = ["is_local", "has_local_workers"].iter().any(|word| module.words.contains(*word));
        assert!(!asks || module.name[0] == "repository", "{:?} asks for the platform", module.name);
    }
}

#[test]
fn only_prune_deletes_an_object() {
    let deleting = modules().into_iter().filter(|module| module.words.contains("delete_exactly"));
    let deleting = BTreeSet::from_iter(deleting.map(|module| module.name.join("/")));
    assert_eq!(deleting, ["inventory/prune".into(), "k8s/objects".into()].into());
}
