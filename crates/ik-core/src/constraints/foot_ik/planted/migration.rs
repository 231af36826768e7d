use crate::constraint::SavedState;
use crate::constraints::foot_ik::layout::Layout;
pub(in crate::constraints::foot_ik) fn migrate(_: &Layout, _: SavedState) -> Option<SavedState> {
    None
}
