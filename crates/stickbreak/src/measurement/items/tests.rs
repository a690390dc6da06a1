//! Checks against adaptive quadrature.
