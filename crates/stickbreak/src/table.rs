//! Named columns: the shape in which every result leaves the library.

/// The values of one column. A number that does not exist is NaN.
#[derive(Debug, Clone, PartialEq)]
pub enum Column {
    /// Real numbers.
    Number(Vec<f64>),
    /// Whole numbers.
    Integer(Vec<i64>),
    /// Text, exactly as the user gave it.
    Text(Vec<String>),
}

impl Column {
    /// The number of values.
    pub fn len(&self) -> usize {
        match self {
            Column::Number(values) => values.len(),
            Column::Integer(values) => values.len(),
            Column::Text(values) => values.len(),
        }
    }

    /// The values as real numbers. Text is NaN.
    pub fn reals(&self) -> Vec<f64> {
        match self {
            Column::Number(values) => values.clone(),
            Column::Integer(values) => values.iter().map(|&value| value as f64).collect(),
            Column::Text(values) => vec![f64::NAN; values.len()],
        }
    }

    /// Whether there are no values.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

/// Named columns of one length.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Table {
    columns: Vec<(String, Column)>,
}

impl Table {
    /// Appends a column, which must be as long as the others.
    pub fn with(mut self, name: impl Into<String>, column: Column) -> Self {
        assert!(self.columns.is_empty() || column.len() == self.rows(), "columns differ in length");
        self.columns.push((name.into(), column));
        self
    }

    /// Appends a column of real numbers.
    pub fn with_numbers(self, name: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        self.with(name, Column::Number(values.into_iter().collect()))
    }

    /// Appends a column of counts or positions.
    pub fn with_counts(self, name: impl Into<String>, values: impl IntoIterator<Item = usize>) -> Self {
        self.with(name, Column::Integer(values.into_iter().map(|value| value as i64).collect()))
    }

    /// Appends a column of text.
    pub fn with_text(self, name: impl Into<String>, values: impl IntoIterator<Item: Into<String>>) -> Self {
        self.with(name, Column::Text(values.into_iter().map(Into::into).collect()))
    }

    /// Appends these columns of another table, in this order, where it has them.
    pub fn with_columns_of<'n>(self, other: &Self, names: impl IntoIterator<Item = &'n str>) -> Self {
        let found = names.into_iter().filter_map(|name| Some((name, other.column(name)?)));
        found.fold(self, |table, (name, column)| table.with(name, column.clone()))
    }

    /// These columns alone, where there are such.
    pub fn select<'n>(&self, names: impl IntoIterator<Item = &'n str>) -> Self {
        Self::default().with_columns_of(self, names)
    }

    /// The columns whose names pass a test.
    pub fn keeping(&self, is_kept: impl Fn(&str) -> bool) -> Self {
        Self { columns: self.columns.iter().filter(|(name, _)| is_kept(name)).cloned().collect() }
    }

    /// These rows, in this order.
    pub fn at_rows(&self, rows: &[usize]) -> Self {
        let pick = |column: &Column| match column {
            Column::Number(values) => Column::Number(rows.iter().map(|&row| values[row]).collect()),
            Column::Integer(values) => Column::Integer(rows.iter().map(|&row| values[row]).collect()),
            Column::Text(values) => Column::Text(rows.iter().map(|&row| values[row].clone()).collect()),
        };
        Self { columns: self.columns.iter().map(|(name, column)| (name.clone(), pick(column))).collect() }
    }

    /// One table under another. A column that a table lacks is NaN or empty there.
    pub fn stack(tables: &[Self]) -> Self {
        tables.iter().flat_map(Self::columns).fold(Self::default(), |stacked, (name, column)| {
            if stacked.column(name).is_some() {
                stacked
            } else if matches!(column, Column::Text(_)) {
                let part = |table: &Self| table.text(name).map_or(vec![String::new(); table.rows()], <[_]>::to_vec);
                stacked.with_text(name, tables.iter().flat_map(part))
            } else {
                let part = |table: &Self| table.column(name).map_or(vec![f64::NAN; table.rows()], Column::reals);
                stacked.with_numbers(name, tables.iter().flat_map(part))
            }
        })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |(_, column)| column.len())
    }

    /// Every column with its name, in order.
    pub fn columns(&self) -> &[(String, Column)] {
        &self.columns
    }

    /// The column with this name.
    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|(found, _)| found == name).map(|(_, column)| column)
    }

    /// The column of real numbers with this name.
    pub fn numbers(&self, name: &str) -> Option<&[f64]> {
        match self.column(name)? {
            Column::Number(values) => Some(values),
            _ => None,
        }
    }

    /// The column of text with this name.
    pub fn text(&self, name: &str) -> Option<&[String]> {
        match self.column(name)? {
            Column::Text(values) => Some(values),
            _ => None,
        }
    }
}
