fn main() -> Result<(), treespec::Error> {
    treespec::build("../../specs/penguins.toml")
}
