//! [`include_tree!`] trains a decision tree while your crate compiles, and expands to its Rust.
//!
//! The spec format, the generated module and the command line belong to the `treespec` crate.

use std::path::{Path, PathBuf};

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::parse::{Parse, ParseStream};
use syn::{LitStr, Token, parse_macro_input};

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
/// Cargo builds macros without optimisation, even for `--release`. If training takes over a second,
/// the build prints the lines for `Cargo.toml` that make it fast.
#[proc_macro]
pub fn include_tree(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let Argument(literal) = parse_macro_input!(input);
    let path = PathBuf::from(literal.value());
    match treespec::expand(&path, &|warning| eprintln!("{warning}\n")) {
        Ok(expansion) => {
            // The compiler's own lexer is optimised, and this crate's dependencies are not.
            let mut module: proc_macro::TokenStream =
                expansion.source.parse().expect("generated code is Rust");
            module.extend([proc_macro::TokenStream::from(tracking(&expansion.files))]);
            module
        }
        Err(error) => failed_module(&path, &literal, &error).into(),
    }
}

/// The macro's one argument, a path.
struct Argument(LitStr);

impl Parse for Argument {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let usage = "expected one string, as in `include_tree!(\"specs/model.toml\")`";
        let path = input.parse().map_err(|error| syn::Error::new(error.span(), usage))?;
        input.parse::<Option<Token![,]>>()?;
        if input.is_empty() { Ok(Self(path)) } else { Err(input.error(usage)) }
    }
}

/// Tells the compiler to depend on `files`. From a function that nothing can call, their bytes
/// reach no build product.
fn tracking(files: &[PathBuf]) -> TokenStream {
    let files = files.iter().map(|file| file.to_string_lossy());
    quote! {
        const _: () = {
            fn _track() {
                #(let _ = ::core::include_bytes!(#files);)*
            }
        };
    }
}

/// The error stands inside the module, because rustc then reports no use of the module's items.
fn failed_module(path: &Path, literal: &LitStr, error: &treespec::Error) -> TokenStream {
    let text = error.to_string();
    let message = text.strip_prefix("error: ").unwrap_or(&text);
    let error = syn::Error::new(literal.span(), message).into_compile_error();
    let name = Ident::new(&treespec::intended_name(path), Span::call_site());
    quote! { pub mod #name { #error } }
}
