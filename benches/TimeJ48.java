import java.io.File;
import weka.classifiers.trees.J48;
import weka.core.Instances;
import weka.core.converters.CSVLoader;

/** Times Weka's J48 for peers.py: prints a line when the data is read, then seconds and leaves. */
public class TimeJ48 {
    public static void main(String[] arguments) throws Exception {
        CSVLoader loader = new CSVLoader();
        loader.setSource(new File(arguments[0]));
        Instances rows = loader.getDataSet();
        rows.setClassIndex(rows.numAttributes() - 1);
        System.out.println("ready");

        J48 tree = new J48();
        double best = Double.POSITIVE_INFINITY;
        // Repeats let the JIT compiler warm up.
        for (double spent = 0; spent < 2; ) {
            long start = System.nanoTime();
            tree.buildClassifier(rows);
            double seconds = (System.nanoTime() - start) / 1e9;
            best = Math.min(best, seconds);
            spent += seconds;
        }
        System.out.println(best + " " + (long) tree.measureNumLeaves());
    }
}
