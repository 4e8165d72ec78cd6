//! Finding the bodies near a point.
