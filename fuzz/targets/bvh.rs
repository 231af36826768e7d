//! Any bytes as a BVH file: read, and then sampled.

#![no_main]

mod mutate;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match ik_bvh::from_slice(bytes, "Clip") {
        Ok(import) => {
            let mut pose = import.model.skeleton().rest_pose();
            for clip in import.model.clips() {
                clip.sample(clip.duration() / 3.0, &mut pose);
            }
            assert!(pose.iter().all(|local| local.rotation.is_normalized()));
        }
        Err(error) => assert!(!error.to_string().contains('\n')),
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate::mutate(data, size, max_size, seed)
});
