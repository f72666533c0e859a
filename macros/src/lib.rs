//! [`include_tree!`] trains a decision tree while your crate compiles, and expands to its Rust.
//!
//! The spec format, the generated module and the command line belong to the `treespec` crate.

use std::path::PathBuf;

use proc_macro::{Delimiter, Group, Ident, Literal, Punct, Spacing, Span, TokenStream, TokenTree};

/// Declares a module with the model that a spec describes, or that a model file holds.
///
/// The path is relative to the calling crate's `Cargo.toml`. The module is named by `[emit] name`,
/// or else after the file. It needs no crate, no `std` and no allocator.
///
/// ```
/// treespec_macros::include_tree!("tests/fruit.toml");
///
/// let class = fruit::predict(&fruit::Features { grams: 9.0 });
/// assert_eq!(class, fruit::Class::Cherry);
/// ```
///
/// A change to the spec or its data retrains the model on the next build. Other builds take it
/// from a cache in the target folder. A mistake in the spec, or a `[require]` check that fails, is
/// a compile error.
///
/// Cargo builds macros without optimisation, even for `--release`. For more than a few thousand
/// rows, add this to the workspace's `Cargo.toml`:
///
/// ```toml
/// [profile.dev.package.treespec]
/// opt-level = 3
///
/// [profile.release.package.treespec]
/// opt-level = 3
/// ```
#[proc_macro]
pub fn include_tree(input: TokenStream) -> TokenStream {
    let Some((path, span)) = only_string(input) else {
        let usage = "expected one string, as in `include_tree!(\"specs/model.toml\")`";
        return compile_error(usage, Span::call_site());
    };
    match treespec::expand(path.as_ref()) {
        Ok(expansion) => {
            for warning in &expansion.warnings {
                eprintln!("{warning}\n");
            }
            let source = expansion.source + &tracking(&expansion.files);
            source.parse().expect("generated code is Rust")
        }
        Err(error) => {
            let text = error.to_string();
            let error = compile_error(text.strip_prefix("error: ").unwrap_or(&text), span);
            // rustc reports no use of a module that has a `compile_error!` in it.
            let header = format!("pub mod {}", treespec::intended_name(path.as_ref()));
            let mut module: TokenStream = header.parse().expect("the name is an identifier");
            module.extend([TokenTree::from(Group::new(Delimiter::Brace, error))]);
            module
        }
    }
}

fn only_string(input: TokenStream) -> Option<(String, Span)> {
    let mut tokens: Vec<_> = input.into_iter().collect();
    tokens.pop_if(|last| matches!(last, TokenTree::Punct(comma) if *comma == ','));
    match tokens.as_slice() {
        // `macro_rules!` wraps what it passes on.
        [TokenTree::Group(group)] if group.delimiter() == Delimiter::None => {
            only_string(group.stream())
        }
        [token] => Some((litrs::StringLit::try_from(token).ok()?.value().to_owned(), token.span())),
        _ => None,
    }
}

/// Tells the compiler to depend on `files`. From a function that nothing can call, their bytes
/// reach no build product.
fn tracking(files: &[PathBuf]) -> String {
    let includes: String = (files.iter())
        .map(|file| format!("let _ = ::core::include_bytes!({:?});", file.to_string_lossy()))
        .collect();
    format!("const _: () = {{ fn _track() {{ {includes} }} }};")
}

fn compile_error(message: &str, span: Span) -> TokenStream {
    let mut literal = Literal::string(message);
    literal.set_span(span);
    let tokens: [TokenTree; 3] = [
        Ident::new("compile_error", span).into(),
        Punct::new('!', Spacing::Alone).into(),
        Group::new(Delimiter::Brace, TokenTree::from(literal).into()).into(),
    ];
    let at_the_path = |mut token: TokenTree| {
        token.set_span(span);
        token
    };
    tokens.into_iter().map(at_the_path).collect()
}
