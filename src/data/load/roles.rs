//! Resolves the names in a request: which column plays which part.

use crate::data::cells::markers::Markers;
use crate::data::cells::text::quoted;
use crate::data::source::{ColumnNames, ColumnRequest, ReadAs};
use crate::data::{Declared, DeclaredKind, Placed, Request};
use crate::expr::Expression;
use crate::support::error::{Diagnostic, Error, Result, listed};

/// Columns are numbered as in the input, and the derived ones follow.
pub(super) struct Roles<'a> {
    pub request: &'a Request,
    pub header: ColumnNames,
    /// How many columns the input has.
    pub width: usize,
    /// The target, which may be derived, or the cost columns of a choice.
    pub targets: Vec<usize>,
    pub weight: Option<usize>,
    pub frequency: Option<usize>,
    pub group: Option<usize>,
    pub time: Option<usize>,
    /// The model's inputs in order, then its derived columns.
    pub model: Vec<usize>,
    /// The columns that the filter needs, ascending.
    pub filter: Vec<usize>,
    /// For a derived target, the columns that it needs and then itself, ascending.
    pub target_operands: Vec<usize>,
    pub is_feature: Vec<bool>,
    /// Whether the spec asks for the column by name, so that it is never taken for an id.
    pub is_named: Vec<bool>,
    declared: Vec<Option<&'a Declared>>,
    pub warnings: Vec<Diagnostic>,
}

impl<'a> Roles<'a> {
    pub fn new(request: &'a Request, input: &ColumnNames) -> Result<Self> {
        let mut mistakes = Vec::new();
        let (mut header, width) = (ColumnNames::new(&input.names), input.names.len());
        for (name, _) in &request.derive {
            if header.position(&name.value).is_some_and(|at| header.names[at] == name.value) {
                mistakes.push(
                    at(name, "is already a column").help("give the derived column another name"),
                );
            }
            header.push(&name.value);
        }
        let mut find = |header: &ColumnNames, name: &Placed<String>| {
            header.find(name).map_err(|mistake| mistakes.push(mistake)).ok()
        };
        let targets: Vec<_> = match &request.costs {
            Some((names, _)) => names.iter().filter_map(|name| find(input, name)).collect(),
            None => find(&header, &request.target).into_iter().collect(),
        };
        let [weight, frequency, group, time] =
            [&request.weight, &request.frequency, &request.group, &request.time]
                .map(|name| find(input, name.as_ref()?));
        let mut positions = |names: &mut dyn Iterator<Item = &Placed<String>>| -> Vec<usize> {
            names.filter_map(|name| find(&header, name)).collect()
        };
        let listed = positions(&mut request.features.iter().flatten());
        let ignored = positions(&mut request.ignore.iter());
        let typed = positions(
            &mut request.columns.iter().map(|(name, _)| name).filter(|name| name.value != "*"),
        );
        for expression in request.derive.iter().map(|(_, formula)| formula).chain(&request.filter) {
            positions(&mut mentions(expression).iter());
        }
        Error::unless_empty(mistakes)?;
        let count = header.names.len();
        let mut roles = Self {
            request,
            header,
            width,
            targets,
            target_operands: Vec::new(),
            weight,
            frequency,
            group,
            time,
            model: Vec::new(),
            filter: Vec::new(),
            is_feature: vec![false; count],
            is_named: vec![false; count],
            declared: vec![None; count],
            warnings: Vec::new(),
        };
        Error::unless_empty(roles.conflicts(&listed, &ignored, &typed))?;
        roles.choose_columns(&listed, &ignored);
        roles.refuse_given_target()?;
        roles.declare(&typed);
        Ok(roles)
    }

    fn conflicts(&self, listed: &[usize], ignored: &[usize], typed: &[usize]) -> Vec<Diagnostic> {
        let request = self.request;
        let mut mistakes = Vec::new();
        if let (Some(_), Some(name)) = (&request.features, request.ignore.first()) {
            let message = "`features` and `ignore` cannot both choose the columns";
            mistakes
                .push(Diagnostic::error(message).at(name.place.clone()).help("keep one of them"));
        }
        let parts = [
            (&request.weight, self.weight),
            (&request.frequency, self.frequency),
            (&request.group, self.group),
        ];
        let parts = parts.into_iter().filter_map(|(name, position)| name.as_ref().zip(position));
        let features = || request.features.iter().flatten().zip(listed.iter().copied());
        let formulas: Vec<_> =
            request.derive.iter().map(|(_, formula)| mentions(formula)).collect();
        let read = formulas
            .iter()
            .flatten()
            .filter_map(|name| Some((name, self.header.position(&name.value)?)));
        for (name, position) in parts
            .chain(features())
            .chain(request.ignore.iter().zip(ignored.iter().copied()))
            .chain(read)
        {
            if self.targets.contains(&position) {
                mistakes.push(
                    at(name, "is the target").help(
                        "the target is what the model predicts, so it can play no other part",
                    ),
                );
            }
        }
        for (own, names) in (self.width..).zip(&formulas) {
            let later = names.iter().filter(|name| self.header.position(&name.value) >= Some(own));
            mistakes.extend(later.map(|name| {
                at(name, "is not derived yet").help("a formula can use only the formulas above it")
            }));
        }
        let types = || self.declarations().map(|(name, _)| name).zip(typed.iter().copied());
        let costs =
            request.costs.iter().flat_map(|(names, _)| names).zip(self.targets.iter().copied());
        for names in [features().collect::<Vec<_>>(), types().collect(), costs.collect()] {
            let mut is_seen = vec![false; self.header.names.len()];
            let repeated = names
                .into_iter()
                .filter(|&(_, position)| std::mem::replace(&mut is_seen[position], true));
            mistakes
                .extend(repeated.map(|(name, _)| at(name, "is named twice").help("remove one")));
        }
        let derived = types().filter(|&(_, position)| position >= self.width);
        mistakes.extend(
            derived.map(|(name, _)| at(name, "is derived").help("its formula decides its type")),
        );
        mistakes
    }

    fn declarations(&self) -> impl Iterator<Item = &'a (Placed<String>, Declared)> + use<'a> {
        self.request.columns.iter().filter(|(name, _)| name.value != "*")
    }

    fn choose_columns(&mut self, listed: &[usize], ignored: &[usize]) {
        let first_unlisted = if self.request.features.is_some() { self.width } else { 0 };
        self.is_feature[first_unlisted..].fill(true);
        if self.targets[0] >= self.width {
            let is_target = (0..self.is_feature.len()).map(|at| at == self.targets[0]).collect();
            self.target_operands = self.with_operands(is_target);
        }
        for position in self.other_parts().into_iter().chain(ignored.iter().copied()) {
            self.is_feature[position] = false;
        }
        if self.request.ignore.iter().any(|name| name.value.is_empty()) {
            self.is_feature
                .iter_mut()
                .zip(&self.header.names)
                .for_each(|(is_feature, name)| *is_feature &= !name.is_empty());
        }
        for &position in listed {
            (self.is_feature[position], self.is_named[position]) = (true, true);
        }
        let unlisted = self
            .with_operands(self.is_feature.clone())
            .into_iter()
            .filter(|&at| at >= self.width || !self.is_named[at]);
        self.model = listed.iter().copied().filter(|&at| at < self.width).chain(unlisted).collect();
        let mut is_read = vec![false; self.header.names.len()];
        self.request
            .filter
            .iter()
            .flat_map(|filter| self.operands(filter))
            .for_each(|at| is_read[at] = true);
        self.filter = self.with_operands(is_read);
    }

    /// The columns that play a part other than that of a feature.
    fn other_parts(&self) -> Vec<usize> {
        let parts = [self.weight, self.frequency, self.group, self.time].into_iter().flatten();
        parts.chain(self.targets.iter().chain(&self.target_operands).copied()).collect()
    }

    /// Fails if the model would be given everything that a derived target is computed from.
    fn refuse_given_target(&self) -> Result<(), Diagnostic> {
        let operands = self.inputs(&self.target_operands);
        if operands.is_empty() || !operands.iter().all(|at| self.model.contains(at)) {
            return Ok(());
        }
        let names = listed(operands.iter().map(|&at| self.header.names[at].as_str()));
        Err(at(&self.request.target, "is computed from columns that the model would be given")
            .help(format!("keep {names} out of `features` and out of the other formulas")))
    }

    /// The marked columns and all that their formulas need, ascending.
    fn with_operands(&self, mut is_needed: Vec<bool>) -> Vec<usize> {
        for position in (self.width..is_needed.len()).rev() {
            if let Some(formula) = self.formula(position).filter(|_| is_needed[position]) {
                self.operands(formula).into_iter().for_each(|at| is_needed[at] = true);
            }
        }
        (0..is_needed.len()).filter(|&at| is_needed[at]).collect()
    }

    fn operands(&self, expression: &Expression) -> Vec<usize> {
        expression.names().iter().filter_map(|name| self.header.position(name.text)).collect()
    }

    fn declare(&mut self, typed: &[usize]) {
        let others = self.request.columns.iter().find(|(name, _)| name.value == "*");
        let mut is_used = vec![false; self.header.names.len()];
        for &position in self.model.iter().filter(|&&at| at < self.width) {
            self.declared[position] = others.map(|(_, declared)| declared);
        }
        let parts = self.other_parts();
        self.model.iter().chain(&self.filter).chain(&parts).for_each(|&at| is_used[at] = true);
        for ((name, declared), &position) in self.declarations().zip(typed) {
            (self.declared[position], self.is_named[position]) = (Some(declared), true);
            if !is_used[position] {
                let message = format!("column {} has a type, but is not used", quoted(&name.value));
                self.warnings.push(
                    Diagnostic::warning(message)
                        .at(name.place.clone())
                        .help("`features` or `ignore` leaves it out"),
                );
            }
        }
    }

    pub fn formula(&self, position: usize) -> Option<&'a Expression> {
        Some(&self.request.derive[position.checked_sub(self.width)?].1)
    }

    pub fn kind(&self, position: usize) -> Option<&'a DeclaredKind> {
        self.declared[position]?.kind.as_ref()
    }

    pub fn own_markers(&self, position: usize) -> Option<&'a [String]> {
        self.declared[position]?.missing.as_deref()
    }

    pub fn markers(&self, position: usize) -> Markers<'a> {
        Markers(self.own_markers(position).or(self.request.missing.as_deref()))
    }

    /// How to read a column of the training input: as its declared type, if it has one.
    pub fn column(&self, position: usize) -> ColumnRequest<'_> {
        let read_as = match self.kind(position) {
            None => ReadAs::Inferred,
            Some(DeclaredKind::Number) => ReadAs::Numbers,
            Some(DeclaredKind::Integer(_)) => ReadAs::Integers,
            Some(_) => ReadAs::Labels,
        };
        let request = ColumnRequest::new(&self.header.names[position], position, read_as);
        ColumnRequest { markers: self.markers(position), ..request }
    }

    /// Those of `positions` that are read from the input.
    pub fn inputs<'p>(&self, positions: &'p [usize]) -> &'p [usize] {
        &positions[..positions.partition_point(|&at| at < self.width)]
    }
}

fn mentions(expression: &Expression) -> Vec<Placed<String>> {
    expression
        .names()
        .iter()
        .map(|name| Placed { value: name.text.into(), place: name.place() })
        .collect()
}

fn at(name: &Placed<String>, problem: &str) -> Diagnostic {
    Diagnostic::error(format!("{} {problem}", quoted(&name.value))).at(name.place.clone())
}
