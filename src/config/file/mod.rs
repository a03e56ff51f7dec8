//! A config file as one tree, with the files that it `extends` merged in.

mod merge;
mod origins;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use anyhow::Result;

pub use self::merge::{DEFAULT_POOL, merge_values, path_to};
use super::sops::Decrypted;
use crate::{
    exit::{Exit, OrExit},
    files,
    yaml::{self, Content, Node},
};

pub const EXTENDS: &str = "extends";
const MOST_BASES: usize = 100;

#[derive(Clone)]
pub struct ConfigFile {
    /// The file itself and then its bases, as messages name them. A node's `file` is its place here.
    pub paths: Vec<PathBuf>,
    pub root: Node,
    /// The encrypted files that it refers to.
    pub decrypted: Decrypted,
}

/// Collects a file's bases, each after its own and each only once.
struct Bases {
    paths: Vec<PathBuf>,
    /// The files that lead to the one being read, by their real paths.
    chain: Vec<PathBuf>,
    done: Vec<PathBuf>,
    /// In the order in which they go over one another.
    layers: Vec<Node>,
}

fn invalid(file: &Path, line: usize, message: &str) -> anyhow::Error {
    Exit::Invalid.error(format!("{}:{line}: {message}", file.display()))
}

fn only_document(file: &Path, text: &str) -> Result<Node> {
    let mut documents = yaml::parse(text).map_err(|error| invalid(file, error.line, &error.message))?.into_iter();
    let root = documents.next().unwrap_or(Node { file: 0, line: 1, content: Content::Mapping(Vec::new()) });
    match documents.next() {
        Some(second) => Err(invalid(file, second.line, "a second YAML document starts here; the file must hold one")),
        None => Ok(root),
    }
}

fn set_file(node: &mut Node, file: usize) {
    node.file = file;
    match &mut node.content {
        Content::Scalar { .. } => {}
        Content::Sequence(items) => items.iter_mut().for_each(|item| set_file(item, file)),
        Content::Mapping(entries) => entries.iter_mut().for_each(|entry| set_file(&mut entry.value, file)),
    }
}

/// Without its `..`, and from the working directory if it is below that.
fn tidy(path: &Path) -> PathBuf {
    let Some((folder, name)) = files::folder_of(path).canonicalize().ok().zip(path.file_name()) else {
        return path.into();
    };
    let here = std::env::current_dir().unwrap_or_default();
    folder.strip_prefix(here).unwrap_or(&folder).join(name)
}

impl Bases {
    /// Takes `extends` out of a file's top level, and returns each path with its line.
    fn take_extends(file: &Path, root: &mut Node) -> Result<Vec<(PathBuf, usize)>> {
        let Content::Mapping(entries) = &mut root.content else {
            return Err(invalid(file, root.line, "expected a mapping, as in {key: value}"));
        };
        let mut written = entries.extract_if(.., |entry| entry.key == EXTENDS);
        let Some(first) = written.next() else { return Ok(Vec::new()) };
        if let Some(second) = written.next() {
            return Err(invalid(
                file,
                second.line,
                &format!("extends: already set on line {}; make them one list", first.line),
            ));
        }
        let items = match &first.value.content {
            _ if first.value.is_null() => &[],
            Content::Sequence(items) => &items[..],
            _ => std::slice::from_ref(&first.value),
        };
        let path = |item: &Node| match item.as_text().filter(|text| !text.is_empty() && !item.is_null()) {
            Some(text) if text.contains("://") => {
                Err(invalid(file, item.line, "extends: a base cannot be a URL; copy it into the repository"))
            }
            Some(text) => Ok((tidy(&files::folder_of(file).join(text)), item.line)),
            None => Err(invalid(file, item.line, "extends: expected paths, as in [../base/aws.yaml]")),
        };
        items.iter().map(path).collect()
    }

    fn add(&mut self, file: &Path, mut root: Node) -> Result<()> {
        set_file(&mut root, self.paths.len());
        self.paths.push(file.into());
        let real = file.canonicalize().unwrap_or_else(|_| file.into());
        self.chain.push(real.clone());
        for (base, line) in Self::take_extends(file, &mut root)? {
            let refusal = |problem: String| invalid(file, line, &format!("extends: {problem}"));
            let Some(real) = base.canonicalize().ok().filter(|real| real.is_file()) else {
                return Err(refusal(format!("{} is no file; a path starts from this file's folder", base.display())));
            };
            if let Some(start) = self.chain.iter().position(|earlier| *earlier == real) {
                let circle = self.chain[start..].iter().chain([&real]).map(|path| tidy(path).display().to_string());
                return Err(refusal(format!("{} is a circle; break it", Vec::from_iter(circle).join(" -> "))));
            }
            if self.done.contains(&real) {
                continue;
            }
            if self.paths.len() > MOST_BASES {
                return Err(refusal(format!("a cluster may have at most {MOST_BASES} bases; join some of them")));
            }
            let text = files::read_text(&base).map_err(|error| refusal(format!("{error:#}")))?;
            self.add(&base, only_document(&base, &text)?)?;
        }
        self.chain.pop();
        self.done.push(real);
        self.layers.push(root);
        Ok(())
    }
}

impl ConfigFile {
    /// A file of a kind that has no bases.
    pub fn alone(path: &Path, text: &str) -> Result<Self> {
        Ok(Self { paths: vec![path.into()], root: only_document(path, text)?, decrypted: Decrypted::default() })
    }

    /// Reads an install-config, or standard input for `-`.
    pub fn read(path: &Path) -> Result<Self> {
        if path.is_dir() {
            let problem = format!("-f {}: this command takes one install-config, and not a folder", path.display());
            return Err(Exit::Invalid.error(problem));
        }
        let text =
            if path == Path::new("-") { files::read_text_from(std::io::stdin()) } else { files::read_text(path) };
        Self::with_bases(path, &text.or_exit(Exit::Invalid)?)
    }

    pub fn with_bases(path: &Path, text: &str) -> Result<Self> {
        let own = Self::alone(path, text)?;
        if own.root.get(EXTENDS).is_none() {
            return Ok(own);
        }
        let mut bases = Bases { paths: Vec::new(), chain: Vec::new(), done: Vec::new(), layers: Vec::new() };
        bases.add(path, own.root)?;
        let Bases { paths, layers, .. } = bases;
        let blank = Node { file: 0, line: 1, content: Content::Mapping(Vec::new()) };
        let root = layers.into_iter().try_fold(blank, |base, over| merge::merge(base, over, ""));
        let root = root.map_err(|error| invalid(&paths[error.file], error.line, &error.message))?;
        Ok(Self { paths, root, decrypted: own.decrypted })
    }

    pub fn path(&self) -> &Path {
        &self.paths[0]
    }

    pub fn bases(&self) -> &[PathBuf] {
        &self.paths[1..]
    }

    /// The folder that a node's paths start from: that of the file which wrote it.
    pub fn folder_of(&self, node: &Node) -> &Path {
        self.paths[node.file].parent().unwrap_or(Path::new(""))
    }
}
