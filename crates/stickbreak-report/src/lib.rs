//! Each figure as a data table and as SVG, and the HTML page.
